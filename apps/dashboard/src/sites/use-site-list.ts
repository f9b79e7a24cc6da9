import { MAX_BATCH_URLS } from '@mapmill/contracts';
import {
  MAX_LIST_BYTES,
  parseSiteList,
  SiteListError,
  type ColumnChoice,
  type SiteList,
} from '@mapmill/site-list';
import { useDeferredValue, useMemo, useState } from 'react';
import { formatBytes, formatNumber } from '../text/numbers.ts';

/** A selected file. `bytes` is undefined if its size exceeds `MAX_LIST_BYTES`. */
interface ListFile {
  name: string;
  bytes?: Uint8Array;
}

interface ListInput {
  text: string;
  file: ListFile | undefined;
  column: string;
}

interface ParsedList {
  list?: SiteList;
  error?: string;
  /** Candidate columns, if the parser cannot determine which one contains the URLs. */
  columns: ColumnChoice[];
}

export type SiteListState = ReturnType<typeof useSiteList>;

/** Parses pasted text or a selected file with the same parser as `mapmill batch`. */
export function useSiteList(text: string, setText: (text: string) => void) {
  const [file, setFile] = useState<ListFile>();
  const [column, setColumn] = useState('');
  const input = useMemo(() => ({ text, file, column }), [text, file, column]);
  // Defer parsing so that a long list does not delay keystrokes.
  const readInput = useDeferredValue(input);
  const parsed = useMemo(() => readList(readInput), [readInput]);

  return {
    ...input,
    ...parsed,
    isBlank: !readInput.file && readInput.text.trim() === '',
    /** Returns the URLs of the current, non-deferred input, or undefined if it is invalid. */
    readUrls: () => {
      const { list, error } = readInput === input ? parsed : readList(input);
      return error ? undefined : list?.sites.map((site) => site.typedWithCredentials);
    },
    setText,
    setColumn,
    chooseFile: async (selectedFile: File | undefined) => {
      const isReadable = selectedFile && selectedFile.size <= MAX_LIST_BYTES;
      const bytes = isReadable ? new Uint8Array(await selectedFile.arrayBuffer()) : undefined;
      setFile(selectedFile && { name: selectedFile.name, bytes });
    },
  };
}

function readList({ text, file, column }: ListInput): ParsedList {
  const content = file ? file.bytes : text;
  if (content === undefined) {
    return { error: `The file is larger than ${formatBytes(MAX_LIST_BYTES)}.`, columns: [] };
  }
  if (!file && !text.trim()) return { error: 'Enter at least one website.', columns: [] };

  const detected = readColumn(content, file?.name, undefined);
  // Ignore a column that was selected for a previous list.
  const isSelected = detected.columns.some(({ number }) => String(number) === column);
  return isSelected
    ? { ...readColumn(content, file?.name, column), columns: detected.columns }
    : detected;
}

function readColumn(
  content: string | Uint8Array,
  name: string | undefined,
  column: string | undefined,
): ParsedList {
  try {
    const list = parseSiteList(content, { name, column });
    if (list.sites.length <= MAX_BATCH_URLS) return { list, columns: [] };
    const error = `The maximum is ${formatNumber(MAX_BATCH_URLS)} websites, and this list has ${formatNumber(list.sites.length)}.`;
    return { error, columns: [] };
  } catch (error) {
    if (!(error instanceof SiteListError)) throw error;
    return { error: error.message, columns: error.choices };
  }
}
