import { formatCount } from '@mapmill/text';
import type { SiteList } from '@mapmill/site-list';
import { FileSpreadsheet, Upload, X } from 'lucide-react';
import { useRef, type DragEvent } from 'react';
import { Button, IconButton } from '../design/button.tsx';
import { Field, VERBATIM } from '../design/field.tsx';
import { ShowMore } from '../design/show-more.tsx';
import { replaceOptionNames } from '../options/labels.ts';
import type { SiteListState } from './use-site-list.ts';
import './site-list-field.css';

interface SiteListFieldProps {
  sites: SiteListState;
  /** An empty list is an error only once the form has been submitted. */
  wasSubmitted: boolean;
}

/** Input for a pasted site list or a file, with a preview of the parsed and skipped rows. */
export function SiteListField({ sites, wasSubmitted }: SiteListFieldProps) {
  const fileInput = useRef<HTMLInputElement>(null);

  function handleDrop(event: DragEvent) {
    const [file] = event.dataTransfer.files;
    if (!file) return;
    event.preventDefault();
    void sites.chooseFile(file);
  }

  return (
    <div className="stack site-list" onDrop={handleDrop}>
      <Field
        label="Websites"
        hint="One per line, or columns copied from a spreadsheet."
        error={wasSubmitted || !sites.isBlank ? sites.error : undefined}
      >
        {(control) =>
          sites.file ? (
            <div className="site-list-file">
              <FileSpreadsheet />
              <input {...control} readOnly value={sites.file.name} />
              <IconButton
                label="Remove the file"
                icon={X}
                onClick={() => void sites.chooseFile(undefined)}
              />
            </div>
          ) : (
            <textarea
              {...control}
              {...VERBATIM}
              rows={8}
              wrap="off"
              placeholder={'example.com\nexample.org'}
              value={sites.text}
              onChange={(event) => sites.setText(event.target.value)}
            />
          )
        }
      </Field>
      <div className="cluster">
        <Button size="small" icon={Upload} onClick={() => fileInput.current?.click()}>
          Choose a CSV file
        </Button>
        <input
          ref={fileInput}
          hidden
          type="file"
          accept=".csv,.tsv,.txt,text/*"
          // Reset the value so that selecting the same file again fires `change`.
          onClick={(event) => (event.currentTarget.value = '')}
          onChange={(event) => void sites.chooseFile(event.target.files?.[0])}
        />
        <p role="status">{sites.list && summarizeList(sites.list)}</p>
      </div>
      {sites.columns.length > 0 && <ColumnChoice sites={sites} />}
      {sites.list && sites.list.skipped.length > 0 && <SkippedRows list={sites.list} />}
    </div>
  );
}

function summarizeList({ sites, skipped, column }: SiteList): string {
  const found = formatCount(sites.length, 'site') + (column ? ` in column ${column}` : '');
  return skipped.length > 0 ? `${found}, ${formatCount(skipped.length, 'row')} skipped` : found;
}

function ColumnChoice({ sites }: { sites: SiteListState }) {
  return (
    <Field label="Column of websites">
      {(control) => (
        <select
          {...control}
          value={sites.column}
          onChange={(event) => sites.setColumn(event.target.value)}
        >
          <option value="">Choose a column</option>
          {sites.columns.map(({ number, label, example }) => (
            <option key={number} value={number}>
              {example ? `${label} (${example})` : label}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

function SkippedRows({ list }: { list: SiteList }) {
  return (
    <ul className="skipped-rows" aria-label="Skipped rows" tabIndex={0}>
      <ShowMore items={list.skipped} first={100}>
        {({ row, text, reason }) => (
          <li key={`${row} ${text}`}>
            <span className="figure muted">Row {row}</span> <bdi>{text}</bdi>{' '}
            <span className="muted">{replaceOptionNames(reason)}</span>
          </li>
        )}
      </ShowMore>
    </ul>
  );
}
