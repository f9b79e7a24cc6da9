import { ChevronDown } from 'lucide-react';
import { useId, type ReactNode } from 'react';
import { Button, type ButtonProps } from './button.tsx';
import './menu.css';

interface MenuProps extends Pick<ButtonProps, 'icon' | 'size'> {
  label: string;
  /** List items, each with one link. */
  children: ReactNode;
}

/** A dropdown menu. The Popover API handles Escape, focus order and outside clicks. */
export function Menu({ label, children, ...appearance }: MenuProps) {
  const id = useId();
  return (
    <>
      <Button popoverTarget={id} {...appearance}>
        {label}
        <ChevronDown />
      </Button>
      <ul
        id={id}
        className="menu"
        popover="auto"
        onClick={(event) => event.currentTarget.hidePopover()}
      >
        {children}
      </ul>
    </>
  );
}
