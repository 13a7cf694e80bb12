import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Turn } from "../api.gen";
import { Reply } from "../record/Entry";
import { Transcript } from "../record/Transcript";
import { Problem, Waiting } from "../ui/States";
import { plain, Text } from "../ui/Text";
import { verdictNames } from "../ui/Verdict";
import { Questions } from "./Questions";
import type { Conversation } from "./useChat";

/** A chat's transcript. It follows what arrives, unless the person has scrolled up to read. */
export function Thread({ talk, onTurn }: { talk: Conversation; onTurn: (turn: Turn) => void }): JSX.Element {
  const { chat, trial, items, state } = talk;
  const scroller = useRef<HTMLDivElement>(null);
  const following = useRef(true);
  const top = useRef(0);
  const follow = (): void => {
    if (following.current) scroller.current?.scrollTo(0, scroller.current.scrollHeight);
  };
  useLayoutEffect(() => {
    if (state === "pending") following.current = true;
    follow();
  }, [chat?.version, state]);
  // A phone's keyboard, or a message of several lines, must not cover the last turn.
  useLayoutEffect(() => {
    const watch = new ResizeObserver(follow);
    if (scroller.current) watch.observe(scroller.current);
    return () => watch.disconnect();
  }, []);
  const note = ({ currentTarget: at }: { currentTarget: HTMLElement }): void => {
    const left = at.scrollHeight - at.scrollTop - at.clientHeight;
    // Only a move upwards lets go, however small: the end also moves away when the text wraps anew.
    if (at.scrollTop < top.current && left > 2) following.current = false;
    else if (at.scrollTop !== top.current && left < 48) following.current = true;
    top.current = at.scrollTop;
  };
  const last = trial?.turns.at(-1);
  const denied = items.findLast((item) => item.call?.outcome === "denied")?.call;
  return (
    <div class="scroll" ref={scroller} onScroll={note}>
      <div class="column">
        {trial && (
          <Transcript trial={trial} items={items} onTurn={onTurn}>
            {chat?.streaming?.length ? (
              <div class="streaming">
                <Reply>
                  <Text of={chat.streaming} />
                </Reply>
              </div>
            ) : null}
          </Transcript>
        )}
        {chat && !chat.ended && !talk.gone && <Questions of={chat.questions} talk={talk} />}
        {state === "seeding" && <Waiting>Seeding the world…</Waiting>}
        {(state === "pending" || state === "streaming") && !chat?.streaming?.length && (
          <Waiting>The agent is working…</Waiting>
        )}
        {talk.lost && (
          <Problem
            title="The connection was lost"
            message="Trying again. The chat goes on meanwhile, and what you see may be behind."
          />
        )}
        {talk.gone && (
          <Problem
            title={chat ? "This chat is closed" : "The chat could not be opened"}
            message={talk.gone}
            action="Start a new chat"
            onAction={() => talk.reopen()}
          />
        )}
        {chat?.canRetry && !talk.gone && (
          <Problem
            title="The turn ended in an error"
            message={plain(chat.ended)}
            // If the request fails, the stream says why, or the turn is being tried already.
            onAction={() => void talk.retry().catch(() => undefined)}
          />
        )}
        {chat?.ended && !chat.canRetry && !talk.gone && (
          <Problem
            title="This chat has ended; the record up to here is kept"
            message={plain(chat.ended)}
            action="Start again"
            onAction={() => talk.reopen()}
          />
        )}
        <p class="unseen" role="status">
          {state === "settled" &&
            last &&
            last.verdict !== "pending" &&
            `Turn ${last.number} has settled: ${verdictNames[last.verdict]}.`}
        </p>
        <p class="unseen" aria-live="assertive">
          {denied && `Call ${denied.number}, ${plain(denied.tool)}, was denied.`}
        </p>
      </div>
    </div>
  );
}
