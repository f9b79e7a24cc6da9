import type { LucideIcon } from 'lucide-react';
import { useId } from 'react';
import './segmented.css';

interface Segment<Value> {
  value: Value;
  label: string;
  /** Rendered instead of `label`. */
  icon?: LucideIcon;
}

interface SegmentedProps<Value> {
  label: string;
  segments: readonly Segment<Value>[];
  value: Value;
  onChange: (value: Value) => void;
}

/** A segmented control built from radio buttons, which provide arrow key navigation. */
export function Segmented<Value extends string>({
  label,
  segments,
  value,
  onChange,
}: SegmentedProps<Value>) {
  const name = useId();
  return (
    <div className="segmented" role="radiogroup" aria-label={label}>
      {segments.map(({ icon: Icon, ...segment }) => (
        <label key={segment.value} title={Icon && segment.label}>
          <input
            type="radio"
            name={name}
            aria-label={Icon && segment.label}
            checked={segment.value === value}
            onChange={() => onChange(segment.value)}
          />
          {Icon ? <Icon /> : segment.label}
        </label>
      ))}
    </div>
  );
}
