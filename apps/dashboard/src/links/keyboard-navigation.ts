import type { KeyboardEvent } from 'react';

const JUMP_KEYS = new Set(['Home', 'End', 'PageUp', 'PageDown']);

/** Moves focus between a list's links with the arrow keys. The links are not in the tab order. */
export function moveBetweenRows(event: KeyboardEvent<HTMLElement>): void {
  const list = event.currentTarget;
  // These keys unmount the focused row, so move focus to the list first.
  if (JUMP_KEYS.has(event.key)) list.focus({ preventScroll: true });
  if (event.key !== 'ArrowDown' && event.key !== 'ArrowUp') return;

  event.preventDefault();
  const links = [...list.querySelectorAll('a')];
  const current = links.findIndex((link) => link === event.target);
  const { top } = list.getBoundingClientRect();
  const next =
    current === -1
      ? links.find((link) => link.getBoundingClientRect().top >= top)
      : links[current + (event.key === 'ArrowDown' ? 1 : -1)];
  next?.focus({ preventScroll: true });
  next?.closest('li')?.scrollIntoView({ block: 'nearest' });
}
