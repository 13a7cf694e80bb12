import type { ComponentChildren, JSX } from "preact";
import { useEffect } from "preact/hooks";
import type { ChatState } from "../api.gen";
import { type Choice, Segments } from "../ui/Choices";
import { type Region, useRegionKeys } from "./regions";
import { TopBar } from "./TopBar";

interface Props {
  title: string;
  section?: "scenarios" | "chat" | "runs";
  chatState?: ChatState | undefined;
  runState?: "pending" | "settled" | "failed" | undefined;
  picker?: ComponentChildren;
  evidence?: ComponentChildren;
  /** On a narrow screen, the one region that shows, and the ways to the others. */
  narrow?: { choices: Choice<Region>[]; chosen: Region; onChoose: (region: Region) => void } | undefined;
  children: ComponentChildren;
}

/** The shell of every page: the bar, and up to three regions. */
export function Frame({ title, section, chatState, runState, picker, evidence, narrow, children }: Props): JSX.Element {
  useRegionKeys(narrow?.onChoose);
  useEffect(() => {
    document.title = title ? `${title} · Proctor` : "Proctor";
  }, [title]);
  const skip = (): void => {
    narrow?.onChoose("main");
    requestAnimationFrame(() => document.getElementById("main")?.focus());
  };
  return (
    <div
      class="shell"
      data-section={section}
      data-chat-state={chatState}
      data-run-state={runState}
      data-region={narrow?.chosen ?? "main"}
    >
      <header>
        <button type="button" class="skip button primary" onClick={skip}>
          Skip to the content
        </button>
        <TopBar section={section} />
        {narrow && <Segments label="Region" {...narrow} />}
      </header>
      <div class="regions">
        {picker && (
          <nav id="picker" aria-label="Scenarios" tabIndex={-1}>
            {picker}
          </nav>
        )}
        <main id="main" tabIndex={-1}>
          {children}
        </main>
        {evidence && (
          <aside id="evidence" aria-label="Evidence" tabIndex={-1}>
            {evidence}
          </aside>
        )}
      </div>
    </div>
  );
}
