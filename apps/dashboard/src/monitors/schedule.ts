import type { Schedule } from '@mapmill/contracts';

export const FREQUENCIES = ['hourly', 'daily', 'weekly', 'cron'] as const;

export const WEEKDAYS = [
  'Sunday',
  'Monday',
  'Tuesday',
  'Wednesday',
  'Thursday',
  'Friday',
  'Saturday',
];

/** Form state of a schedule. Each frequency uses a subset of the fields. */
export interface ScheduleForm {
  frequency: (typeof FREQUENCIES)[number];
  /** "06:30". An hourly schedule uses only the minutes. */
  time: string;
  /** 0 is Sunday. */
  weekday: number;
  cron: string;
  timezone: string;
}

const PLAIN_CRON = /^([0-5]?\d) +(\*|[01]?\d|2[0-3]) +\* +\* +([*0-7])$/;

export function getDefaultSchedule(): Schedule {
  return { cron: '0 6 * * *', timezone: Intl.DateTimeFormat().resolvedOptions().timeZone };
}

export function toScheduleForm({ cron, timezone }: Schedule): ScheduleForm {
  const custom = { frequency: 'cron', time: '06:00', weekday: 1, cron, timezone } as const;
  const [, minute, hour, weekday] = PLAIN_CRON.exec(cron) ?? [];
  if (minute === undefined || hour === undefined) return custom;

  const formatTime = (hours: string) => `${hours.padStart(2, '0')}:${minute.padStart(2, '0')}`;
  if (hour === '*')
    return weekday === '*' ? { ...custom, frequency: 'hourly', time: formatTime('6') } : custom;
  if (weekday === '*') return { ...custom, frequency: 'daily', time: formatTime(hour) };
  return { ...custom, frequency: 'weekly', time: formatTime(hour), weekday: Number(weekday) % 7 };
}

export function toSchedule({ frequency, time, weekday, cron, timezone }: ScheduleForm): Schedule {
  const [hour = 0, minute = 0] = time.split(':').map(Number);
  const expressions = {
    hourly: `${minute} * * * *`,
    daily: `${minute} ${hour} * * *`,
    weekly: `${minute} ${hour} * * ${weekday}`,
    cron: cron.trim(),
  };
  return { cron: expressions[frequency], timezone };
}

/** "Daily at 06:00, Europe/Berlin". */
export function describeSchedule(schedule: Schedule): string {
  const { frequency, time, weekday, cron, timezone } = toScheduleForm(schedule);
  return {
    hourly: time.endsWith(':00') ? 'Hourly' : `Hourly at ${time.slice('06'.length)}`,
    daily: `Daily at ${time}, ${timezone}`,
    weekly: `${WEEKDAYS[weekday]}s at ${time}, ${timezone}`,
    cron: `Cron ${cron}, ${timezone}`,
  }[frequency];
}
