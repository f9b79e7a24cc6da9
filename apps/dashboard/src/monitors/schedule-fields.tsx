import { MIN_CHECK_INTERVAL_MINUTES } from '@mapmill/contracts';
import { Field, TextField, VERBATIM } from '../design/field.tsx';
import { Segmented } from '../design/segmented.tsx';
import { FREQUENCIES, toSchedule, WEEKDAYS, type ScheduleForm } from './schedule.ts';

const LABELS = { hourly: 'Hourly', daily: 'Daily', weekly: 'Weekly', cron: 'Cron' };
const SEGMENTS = FREQUENCIES.map((value) => ({ value, label: LABELS[value] }));

interface ScheduleFieldsProps {
  choice: ScheduleForm;
  getError: (field: string) => string | undefined;
  onChange: (choice: ScheduleForm) => void;
}

export function ScheduleFields({ choice, getError, onChange }: ScheduleFieldsProps) {
  const { frequency } = choice;
  const updateSchedule = (part: Partial<ScheduleForm>) => onChange({ ...choice, ...part });
  const timezones = new Set([choice.timezone, 'UTC', ...Intl.supportedValuesOf('timeZone')].sort());

  return (
    <>
      <div className="field">
        <span className="field-label">Schedule</span>
        <div>
          <Segmented
            label="Schedule"
            segments={SEGMENTS}
            value={frequency}
            // Initialize the cron field from the previously selected schedule.
            onChange={(chosen) =>
              updateSchedule({ frequency: chosen, cron: toSchedule(choice).cron })
            }
          />
        </div>
      </div>
      {frequency !== 'hourly' && (
        <div className="field-grid">
          {frequency === 'weekly' && (
            <Field label="Day">
              {(control) => (
                <select
                  {...control}
                  value={choice.weekday}
                  onChange={({ target }) => updateSchedule({ weekday: Number(target.value) })}
                >
                  {WEEKDAYS.map((day, index) => (
                    <option key={day} value={index}>
                      {day}
                    </option>
                  ))}
                </select>
              )}
            </Field>
          )}
          {frequency === 'cron' ? (
            <TextField
              label="Cron expression"
              hint={`Minute, hour, day, month and weekday. At least ${MIN_CHECK_INTERVAL_MINUTES} minutes apart.`}
              error={getError('schedule.cron')}
              value={choice.cron}
              onChange={(cron) => updateSchedule({ cron })}
              {...VERBATIM}
            />
          ) : (
            <TextField
              label="Time"
              type="time"
              error={getError('time')}
              value={choice.time}
              onChange={(time) => updateSchedule({ time })}
            />
          )}
          <Field label="Time zone" error={getError('schedule.timezone')}>
            {(control) => (
              <select
                {...control}
                value={choice.timezone}
                onChange={({ target }) => updateSchedule({ timezone: target.value })}
              >
                {[...timezones].map((timezone) => (
                  <option key={timezone}>{timezone}</option>
                ))}
              </select>
            )}
          </Field>
        </div>
      )}
    </>
  );
}
