import { afterAll, afterEach, beforeAll, expect } from "vitest";
import { openSite } from "./site";

/** Gives a test file the site. Every page that a test visits must end with no console error and no outside request. */
export function useSite() {
  let site: Awaited<ReturnType<typeof openSite>>;
  const visits = [];
  beforeAll(async () => {
    site = await openSite();
  });
  afterEach(async () => {
    const ended = visits.splice(0);
    const faults = ended.flatMap((visit) => visit.faults);
    await Promise.all(ended.map((visit) => visit.close()));
    expect(faults).toEqual([]);
  });
  afterAll(() => site?.close());
  return async ({ fragment = "", ...options } = {}) => {
    visits.push(await site.visit({ address: site.url + fragment, ...options }));
    return visits.at(-1);
  };
}

/** An assertion on the text of whatever a selector finds, retried until it holds. */
export function textOf(page, selector) {
  return expect.poll(async () =>
    (await page.locator(selector).allTextContents()).join("\n").replaceAll("\u00a0", " "),
  );
}

/** An assertion on how many elements a selector finds, retried until it holds. */
export function countOf(page, selector) {
  return expect.poll(() => page.locator(selector).count());
}
