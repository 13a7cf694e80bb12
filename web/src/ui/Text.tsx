import type { JSX } from "preact";
import type { Text as Spans } from "../api.gen";

/** Text from a user, a model, a tool or a file. It is never read as markup. */
export function Text({ of }: { of: Spans | undefined }): JSX.Element {
  return <>{of?.map((span) => (span.secret ? <span class="redacted">••• redacted {span.secret}</span> : span.text))}</>;
}

export function plain(spans: Spans | undefined): string {
  return spans?.map((span) => span.text).join("") ?? "";
}

/** Machine text of several lines, which scrolls within itself if it is long. */
export function Block({ of }: { of: Spans | undefined }): JSX.Element {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <pre class="block" tabIndex={0}>
      <Text of={of} />
    </pre>
  );
}
