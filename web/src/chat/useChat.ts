import { useEffect, useRef, useState } from "preact/hooks";
import type { Answer, Chat, ChatState, Item, Message, OpenChat, Perform, Reset, Trial, Update } from "../api.gen";
import { asApiError, get, path, post, release } from "../lib/api";
import { forget, recall, remember } from "./memory";
import { follow } from "./stream";

interface Seen {
  chat?: Chat;
  trial?: Trial | undefined;
  items: Item[];
  /** The stream is down, and is being tried again. */
  lost?: boolean;
  /** Why there is no chat, or no longer one. */
  gone?: string | undefined;
  /** What to report until the stream has caught up with a command. */
  awaited?: { version: number; state: ChatState } | undefined;
}

export interface Conversation extends Seen {
  state: ChatState;
  send: (message: Message) => Promise<void>;
  perform: (act: Perform) => Promise<void>;
  answer: (answer: Answer) => Promise<void>;
  stop: () => Promise<void>;
  retry: () => Promise<void>;
  reset: (how: Reset) => Promise<void>;
  /** Ends the chat, and opens another: with the same agent, unless one is named. */
  reopen: (agent?: string) => void;
  end: () => void;
}

/** The chat of a scenario: the one that this route had before, or else a new one. */
export function useChat(scenario: string, start: Reset): Conversation {
  const [opening, setOpening] = useState<{ agent?: string | undefined; count: number }>({ count: 0 });
  const key = JSON.stringify([scenario, start]);
  const instance = `${key} ${opening.count}`;
  const [held, setHeld] = useState<Seen & { of?: string }>({ items: [] });
  const touched = useRef(false);
  const seen: Seen = held.of === instance ? held : { items: [] };
  const amend = (change: (was: Seen) => Partial<Seen>): void =>
    setHeld((was) => (was.of === instance ? { ...was, ...change(was) } : was));

  useEffect(() => {
    if (!scenario) return;
    let wanted = true;
    let leave = (): void => undefined;
    setHeld({ of: instance, items: [] });
    // Only the scripted agent replays, whichever was chosen before.
    const how = start.replay || start.hold ? start : { agent: opening.agent };
    find(key, { scenario, ...how }).then(
      ({ id, resumed }) => {
        const stop = follow(
          id,
          ({ chat, trial, from, items }) =>
            amend((was) => ({
              chat,
              trial: trial ?? was.trial,
              items: [...was.items.slice(0, from), ...items],
              lost: false,
              gone: chat.closed,
            })),
          (error) => amend(() => ({ lost: !error, gone: error?.message })),
        );
        if (wanted) touched.current = resumed;
        // A chat that the person has had a hand in stays open, for Back to return to.
        leave = (): void => {
          stop();
          if (resumed || touched.current) return;
          forget(key);
          release(path`/chats/${id}`);
        };
        if (!wanted) leave();
      },
      (error) => amend(() => ({ gone: asApiError(error).message })),
    );
    return () => {
      wanted = false;
      leave();
    };
  }, [instance]);

  const id = seen.chat?.id ?? "";
  // Each move within the chat makes a history entry, which must know the chat too.
  useEffect(() => {
    if (id && !seen.gone) remember(key, id);
  }, [id, location.hash]);

  const command = async (verb: string, body: object, state?: ChatState): Promise<void> => {
    touched.current = true;
    if (state) amend(() => ({ awaited: { version: Number.POSITIVE_INFINITY, state } }));
    try {
      const { version } = await post<Chat>(path`/chats/${id}/${verb}`, body);
      if (state) amend(() => ({ awaited: { version, state } }));
    } catch (error) {
      amend(() => ({ awaited: undefined }));
      throw error;
    }
  };
  const end = (): void => {
    forget(key);
    if (id) release(path`/chats/${id}`);
  };
  return {
    ...seen,
    state: stateOf(seen),
    send: (message) => command("messages", message, "pending"),
    perform: (act) => command("acts", act, "pending"),
    answer: (answer) => command("answers", answer, "pending"),
    stop: () => command("stop", {}),
    retry: () => command("retry", {}, "pending"),
    reset: (how) => command("reset", how, "seeding"),
    end,
    reopen: (agent = seen.chat?.agent) => {
      end();
      setOpening({ agent, count: opening.count + 1 });
    },
  };
}

function stateOf({ chat, lost, gone, awaited }: Seen): ChatState {
  if (lost || gone) return "failed";
  if (!chat) return "seeding";
  return awaited && chat.version < awaited.version ? awaited.state : chat.state;
}

async function find(key: string, request: OpenChat): Promise<{ id: string; resumed: boolean }> {
  const id = recall(key);
  if (id) {
    try {
      await get<Update>(path`/chats/${id}`);
      return { id, resumed: true };
    } catch (error) {
      if (asApiError(error).code !== "not_found") throw error;
    }
  }
  return { id: (await post<Chat>(path`/chats`, request)).id, resumed: false };
}
