// Which chat belongs to which route, so that Back and a reload find it again.
// Only a chat's id is kept, in memory and in the history entry. What was said
// stays on the server.

const open = new Map<string, string>();

export function recall(key: string): string | undefined {
  const state: { key?: string; chat?: string } | null = history.state;
  return open.get(key) ?? (state?.key === key ? state.chat : undefined);
}

export function remember(key: string, chat: string): void {
  open.set(key, chat);
  if (history.state?.chat !== chat) history.replaceState({ key, chat }, "");
}

export function forget(key: string): void {
  open.delete(key);
  if (history.state?.key === key) history.replaceState(null, "");
}
