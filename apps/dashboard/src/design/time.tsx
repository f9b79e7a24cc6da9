import { useEffect, useState } from 'react';
import { formatAgo, formatDateTime, formatUntil } from '../text/times.ts';

/** Returns the current timestamp, updated every `intervalMs`. */
export function useNow(intervalMs: number): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), intervalMs);
    return () => clearInterval(timer);
  }, [intervalMs]);
  return now;
}

/** "5 minutes ago", with the exact time as its tooltip. */
export function TimeAgo({ time }: { time: string }) {
  return <RelativeTime time={time} format={formatAgo} />;
}

/** "in 5 minutes", with the exact time as its tooltip. */
export function TimeUntil({ time }: { time: string }) {
  return <RelativeTime time={time} format={formatUntil} />;
}

function RelativeTime({ time, format }: { time: string; format: typeof formatAgo }) {
  const now = useNow(30_000);
  return (
    <time dateTime={time} title={formatDateTime(time)}>
      {format(time, now)}
    </time>
  );
}
