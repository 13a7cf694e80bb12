import type { JSX } from "preact";
import type { Draft } from "../api.gen";
import { AuditReport } from "../explorer/Audit";
import { path, useApi } from "../lib/api";
import { Dialog } from "../ui/Dialog";
import { Status } from "../ui/States";
import { Block } from "../ui/Text";

/** Shows a chat as a scenario file. The browser saves it: the server writes no file for the page. */
export function SaveDialog({ chat, onClose }: { chat: string; onClose: () => void }): JSX.Element {
  const draft = useApi<Draft>(path`/chats/${chat}/draft`, { post: true });
  const download = (): void => {
    if (!draft.data) throw new Error("There is no draft to save yet.");
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([draft.data.text], { type: "application/yaml" }));
    link.download = draft.data.name;
    link.click();
    URL.revokeObjectURL(link.href);
  };
  return (
    <Dialog title="Save as a scenario" action="Download" onConfirm={download} onClose={onClose}>
      <Status of={draft} noun="the draft" />
      {draft.data && (
        <>
          <p>
            Put <code>{draft.data.name}</code> among your scenarios. Read its expectations first: they describe what
            happened, right or wrong.
          </p>
          <Block of={[{ text: draft.data.text }]} />
          <AuditReport of={draft.data.audit} />
        </>
      )}
    </Dialog>
  );
}
