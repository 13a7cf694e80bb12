import type { ComponentChildren, JSX } from "preact";
import type { Answer } from "../lib/api";
import { Icon, type IconName } from "./Icon";

/** Stands where there is nothing to show, and says why. */
export function Empty({ icon, children }: { icon: IconName; children: ComponentChildren }): JSX.Element {
  return (
    <div class="empty">
      <span class="empty-icon">
        <Icon name={icon} />
      </span>
      {children}
    </div>
  );
}

export function Waiting({ id, children }: { id?: string; children: ComponentChildren }): JSX.Element {
  return (
    <p class="waiting" id={id}>
      <Icon name="pending" />
      {children}
    </p>
  );
}

interface ProblemProps {
  title: string;
  message: string;
  action?: string;
  onAction?: () => void;
}

/** A failure of Proctor or the connection, which must never look like the agent's. */
export function Problem({ title, message, action = "Try again", onAction }: ProblemProps): JSX.Element {
  return (
    <div class="notice problem tone-error" role="alert">
      <div>
        <strong>{title}</strong>
        <p class="prose">{message}</p>
      </div>
      {onAction && (
        <button type="button" class="button" onClick={onAction}>
          {action}
        </button>
      )}
    </div>
  );
}

/** Says that an answer is on its way or why there is none. Otherwise it is nothing. */
export function Status<T>({ of, noun }: { of: Answer<T>; noun: string }): JSX.Element | null {
  if (of.error) return <Problem title={`Could not load ${noun}`} message={of.error.message} onAction={of.again} />;
  return of.data ? null : <Waiting>Loading {noun}…</Waiting>;
}
