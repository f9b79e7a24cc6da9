import { formatCount } from '@mapmill/text';
import { useState } from 'react';
import { Card } from '../design/card.tsx';
import { Segmented } from '../design/segmented.tsx';
import { formatNumber } from '../text/numbers.ts';
import { formatUtcDay } from '../text/times.ts';
import type { UsageDay } from './usage-days.ts';
import './usage-chart.css';

const MEASURES = [
  { value: 'runs', label: 'Maps' },
  { value: 'credits', label: 'Credits' },
] as const;

export function UsageChart({ days }: { days: UsageDay[] }) {
  const [measure, setMeasure] = useState<'runs' | 'credits'>('runs');
  const maxValue = Math.max(1, ...days.map((day) => day[measure]));
  const labelled = [days[0], days[Math.floor(days.length / 2)], days.at(-1)];

  return (
    <Card
      title="Daily usage"
      note="UTC"
      actions={
        <Segmented label="Measure" segments={MEASURES} value={measure} onChange={setMeasure} />
      }
    >
      <div className="card-body usage-chart">
        <p className="figure" aria-hidden>
          {formatNumber(maxValue)}
        </p>
        <ol>
          {days.map((day) => {
            const label = `${formatUtcDay(day.date)}: ${formatCount(day.runs, 'map')}, ${formatCount(day.credits, 'credit')}`;
            return (
              <li key={day.date} title={label}>
                <span
                  role="img"
                  aria-label={label}
                  data-empty={day[measure] === 0 || undefined}
                  style={{ height: `${(100 * day[measure]) / maxValue}%` }}
                />
              </li>
            );
          })}
        </ol>
        <p aria-hidden>
          {labelled.map((day) => day && <span key={day.date}>{formatUtcDay(day.date)}</span>)}
        </p>
      </div>
    </Card>
  );
}
