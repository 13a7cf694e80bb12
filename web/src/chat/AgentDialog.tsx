import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Agent, AgentKind } from "../api.gen";
import { Dialog } from "../ui/Dialog";

const kinds: Record<AgentKind, string> = {
  scripted: "Plays the scenario's reference script, whatever you type.",
  model: "A live model. Its provider may charge for each message.",
  program: "A live program, which reaches the tools over MCP.",
};

interface Props {
  agents: Agent[];
  current: string | undefined;
  /** Whether the chat has turns that a change of agent would discard. */
  spoken: boolean;
  onChoose: (agent: string) => void;
  onClose: () => void;
}

export function AgentDialog({ agents, current, spoken, onChoose, onClose }: Props): JSX.Element {
  const [chosen, setChosen] = useState(current ?? agents[0]?.name ?? "");
  return (
    <Dialog title="Choose an agent" action="Start a new chat" onConfirm={() => onChoose(chosen)} onClose={onClose}>
      <div class="rows" role="radiogroup" aria-label="Agent">
        {agents.map(({ name, kind, unavailable }) => (
          <label key={name} class="agent-choice">
            <input
              type="radio"
              name="agent"
              value={name}
              checked={name === chosen}
              disabled={Boolean(unavailable)}
              onChange={() => setChosen(name)}
            />
            <span class="grow">
              <code>{name}</code>
              <span class="faint">{unavailable ? `Unavailable: ${unavailable}` : kinds[kind]}</span>
            </span>
          </label>
        ))}
      </div>
      {spoken && <p>A new chat discards this one and its world.</p>}
    </Dialog>
  );
}
