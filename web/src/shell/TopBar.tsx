import type { JSX } from "preact";
import { exported } from "../lib/api";
import { Icon } from "../ui/Icon";

const sections = [
  { id: "scenarios", label: "Scenarios", to: "#/" },
  { id: "chat", label: "Chat", to: "#/chat" },
  { id: "runs", label: "Runs", to: "#/runs" },
];

export function TopBar({ section }: { section: string | undefined }): JSX.Element {
  return (
    <div class="bar">
      <a class="brand" href="#/">
        <span class="logo">
          <Icon name="gate" />
        </span>
        <span class="brand-name">Proctor</span>
      </a>
      {exported ? (
        <span class="faint">Exported run</span>
      ) : (
        sections.map(({ id, label, to }) => (
          <a key={id} class="bar-link" href={to} aria-current={id === section ? "page" : undefined}>
            {label}
          </a>
        ))
      )}
    </div>
  );
}
