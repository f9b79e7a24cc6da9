import { config } from 'zod';

// The content security policy forbids `eval`, and zod's feature detection triggers a violation
// report.
config({ jitless: true });
