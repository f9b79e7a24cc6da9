import { resolve } from 'node:path';
import { MapmillError } from '@mapmill/contracts';
import which from 'which';

const EXECUTABLE_NAMES = [
  'chromium',
  'chromium-browser',
  'google-chrome-stable',
  'google-chrome',
  'chrome',
];

// Installers for these systems do not add the executable to PATH.
const DEFAULT_PATHS: Partial<Record<NodeJS.Platform, string[]>> = {
  darwin: [
    '/Applications/Chromium.app/Contents/MacOS/Chromium',
    '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
  ],
  win32: [
    String.raw`C:\Program Files\Google\Chrome\Application\chrome.exe`,
    String.raw`C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe`,
  ],
};

const SETTING = 'MAPMILL_BROWSER_PATH (browser.executablePath in the library)';

/** Resolves `configured`, or finds a Chromium on PATH. Throws `BROWSER_UNAVAILABLE`. */
export async function findChromium(configured: string | undefined): Promise<string> {
  const defaults = [...EXECUTABLE_NAMES, ...(DEFAULT_PATHS[process.platform] ?? [])];
  for (const candidate of configured ? [configured] : defaults) {
    const executable = await which(candidate, { nothrow: true });
    if (executable) return resolve(executable);
  }
  throw new MapmillError(
    'BROWSER_UNAVAILABLE',
    configured
      ? `${SETTING} is ${configured}, which is not an executable.`
      : `No Chromium was found on PATH. Install it (on Debian, apt install chromium), or set ${SETTING}.`,
  );
}
