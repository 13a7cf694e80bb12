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
            Put <code>{draft.data.name}</code>{" "}
            {draft.data.folder ? (
              <>
                in <code>{draft.data.folder}</code>, since any paths in it start from there.
              </>
            ) : (
              "among your scenarios."
            )}{" "}
            Read its expectations first: they describe what happened, right or wrong.
          </p>
          {draft.data.leftOut.length > 0 && (
            <p class="notice tone-error left-out">
              The file lacks what you did after the last turn: {draft.data.leftOut.join(", ")}. To keep that, send a
              message or the wake, and then save.
            </p>
          )}
          <Block of={[{ text: draft.data.text }]} />
          <AuditReport of={draft.data.audit} />
        </>
      )}
    </Dialog>
  );
}
