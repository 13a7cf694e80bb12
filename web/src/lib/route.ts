import { useEffect, useState } from "preact/hooks";
import routes from "../routes.json";

// routes.json lists every address that users may rely on, and a test holds us to it. It keeps the names as keys,
// because TypeScript makes exact types of a JSON file's keys but not of its values.
type Page = keyof typeof routes.pages;
export type TextName = keyof typeof routes.texts;
type WordName = keyof typeof routes.words;
export type Word<Name extends WordName> = keyof (typeof routes.words)[Name] & string;

/** What follows the # of the address. */
export interface Route {
  /** The first segment, such as "chat", if there is such a page. */
  page: Page | undefined;
  /** All after it. A scenario's id may hold slashes. */
  id: string;
  /** The parameters that take any text. Read the others with oneOf. */
  params: { get(name: TextName): string | null };
}

export type Params = Record<string, string | number | undefined>;

function current(): Route & { params: URLSearchParams } {
  const [, page = "", id = "", query = ""] = /^#?\/?([^/?]*)\/?([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  const known = Object.hasOwn(routes.pages, page) ? (page as Page) : undefined;
  return { page: known, id: decode(id), params: new URLSearchParams(query) };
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
  const { page = "", id, params } = current();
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
export function whole(route: Route, name: TextName): number | undefined {
  const text = route.params.get(name) ?? "";
  return /^\d+$/.test(text) ? Number(text) : undefined;
}

/** The words that a parameter takes. */
export function wordsOf<Name extends WordName>(name: Name): Word<Name>[] {
  return Object.keys(routes.words[name]) as Word<Name>[];
}

/** A parameter that must be one of a few words. */
export function oneOf<Name extends WordName>(route: Route, name: Name): Word<Name> | undefined {
  return wordsOf(name).find((word) => word === (route.params as URLSearchParams).get(name));
}
