import { Monitor, Moon, Sun } from 'lucide-react';
import { useState } from 'react';
import { Segmented } from '../design/segmented.tsx';

const THEMES = [
  { value: 'system', label: 'System theme', icon: Monitor },
  { value: 'light', label: 'Light theme', icon: Sun },
  { value: 'dark', label: 'Dark theme', icon: Moon },
];

/** Stores the theme under the localStorage key that public/theme.js reads. */
export function ThemeSwitch() {
  const [theme, setTheme] = useState(document.documentElement.dataset.theme ?? 'system');

  function selectTheme(selectedTheme: string) {
    setTheme(selectedTheme);
    document.documentElement.dataset.theme = selectedTheme;
    localStorage.setItem('mapmill.theme', selectedTheme);
  }

  return <Segmented label="Theme" segments={THEMES} value={theme} onChange={selectTheme} />;
}
