import { useEffect, useState } from "preact/hooks";

/** What follows the # of the address. */
export interface Route {
  /** The first segment, such as "chat". */
  page: string;
  /** All after it. A scenario's id may hold slashes. */
  id: string;
  params: URLSearchParams;
}

export type Params = Record<string, string | number | undefined>;

function current(): Route {
  const [, page = "", id = "", query = ""] = /^#?\/?([^/?]*)\/?([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  return { page, id: decode(id), params: new URLSearchParams(query) };
}

function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

export function useRoute(): Route {
  const [route, setRoute] = useState(current);
  useEffect(() => {
    const follow = (): void => setRoute(current());
    addEventListener("hashchange", follow);
    follow();
    return () => removeEventListener("hashchange", follow);
  }, []);
  return route;
}

/** A query string with its question mark. Empty values are left out. */
export function query(params: Params): string {
  const kept = Object.entries(params).filter(([, value]) => value !== undefined && value !== "");
  return kept.length ? `?${new URLSearchParams(kept.map(([key, value]) => [key, String(value)]))}` : "";
}

export function href(page: string, id = "", params: Params = {}): string {
  return `#/${page}${id && `/${id.split("/").map(encodeURIComponent).join("/")}`}${query(params)}`;
}

/** The present address with some parameters changed. */
export function amended(changes: Params): string {
  const { page, id, params } = current();
  return href(page, id, { ...Object.fromEntries(params), ...changes });
}

export function go(to: string): void {
  location.hash = to;
}

/** Moves without a new history entry, as a filter does at each key. */
export function replace(to: string): void {
  history.replaceState(history.state, "", to);
  dispatchEvent(new Event("hashchange"));
}

/** A parameter that must be a whole number. */
export function whole(route: Route, name: string): number | undefined {
  const text = route.params.get(name) ?? "";
  return /^\d+$/.test(text) ? Number(text) : undefined;
}

/** A parameter that must be one of a few words. */
export function oneOf<T extends string>(route: Route, name: string, words: readonly T[]): T | undefined {
  return words.find((word) => word === route.params.get(name));
}
