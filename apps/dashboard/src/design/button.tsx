import { LoaderCircle, type LucideIcon } from 'lucide-react';
import { useId, type ComponentProps, type MouseEvent } from 'react';
import { Link, type LinkProps } from 'react-router';
import './button.css';

interface Appearance {
  variant?: 'primary' | 'secondary' | 'quiet' | 'danger';
  size?: 'small' | 'medium' | 'large';
  icon?: LucideIcon;
}

export interface ButtonProps extends Appearance, Omit<ComponentProps<'button'>, 'disabled'> {
  /** Disables the button. The text is its tooltip and description, and a click displays it. */
  disabledReason?: string | false | undefined;
  /** Shows a spinner and ignores clicks, but keeps keyboard focus. */
  busy?: boolean;
  /** Handles both clicks of a double click, as pagination buttons need. */
  repeatable?: boolean;
}

export function Button({
  variant = 'secondary',
  size = 'medium',
  icon: Icon,
  busy = false,
  repeatable = false,
  disabledReason,
  children,
  onClick,
  ...rest
}: ButtonProps) {
  const reasonId = useId();

  function handleClick(event: MouseEvent<HTMLButtonElement>) {
    // The second click of a double click may hit a button that the first click rendered.
    const isRepeat = event.detail > 1 && !repeatable;
    if (busy || isRepeat) event.preventDefault();
    else if (!disabledReason) onClick?.(event);
  }

  // Not the `disabled` attribute, which would hide the reason from keyboard and touch users.
  const disabledProps: ComponentProps<'button'> = disabledReason
    ? {
        type: 'button',
        title: disabledReason,
        popoverTarget: reasonId,
        'aria-disabled': true,
        'aria-describedby': reasonId,
      }
    : {};
  return (
    <>
      <button
        type="button"
        className={`button button-${variant} button-${size}`}
        aria-disabled={busy || undefined}
        data-disabled={disabledReason ? true : undefined}
        onClick={handleClick}
        {...rest}
        {...disabledProps}
      >
        {busy ? <LoaderCircle className="spinning" /> : Icon && <Icon />}
        {children}
      </button>
      {disabledReason && (
        <span id={reasonId} className="disabled-reason" role="tooltip" popover="auto">
          {disabledReason}
        </span>
      )}
    </>
  );
}

/** A button that shows only its icon. */
export function IconButton({ label, ...rest }: ButtonProps & { label: string }) {
  return (
    <Button
      variant="quiet"
      size="small"
      aria-label={label}
      title={label}
      data-icon-only
      {...rest}
    />
  );
}

export function ButtonLink({
  variant = 'secondary',
  size = 'medium',
  icon: Icon,
  children,
  ...rest
}: Appearance & LinkProps) {
  return (
    <Link className={`button button-${variant} button-${size}`} {...rest}>
      {Icon && <Icon />}
      {children}
    </Link>
  );
}
