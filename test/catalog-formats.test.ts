import { existsSync, readFileSync, rmSync } from "node:fs";
import Database from "better-sqlite3";
import { describe, expect, it } from "vitest";
import { MIGRATIONS } from "../src/catalog/schema.ts";
import { answersOf, fixtureOf, unpackFixture } from "./catalog-fixture.ts";
import { workspace } from "./workspace.ts";

function inspect(catalog: string) {
  const database = new Database(`${catalog}/catalog.sqlite`);
  const pragma = (name: string) => database.pragma(name, { simple: true });
  const tables = database.prepare(
    "SELECT name, sql FROM sqlite_schema WHERE name NOT LIKE 'sqlite_stat%' ORDER BY name",
  );
  const found = { format: pragma("user_version"), integrity: pragma("integrity_check"), tables: tables.all() };
  database.close();
  return found;
}

describe.each(MIGRATIONS.map((_, index) => index + 1))("a catalog of format %i", (format) => {
  it("has a fixture, which scripts/catalog-fixture.ts makes", () => {
    expect(existsSync(fixtureOf(format))).toBe(true);
  });

  it("opens whole, and carries on where it was", async () => {
    const { path, catalog, open } = workspace();
    const then = unpackFixture(format, path());
    expect(inspect(catalog).format).toBe(format);
    const photos = await open();
    expect(await answersOf(photos, path())).toMatchObject(then);
    await open({ catalog: path("new") });
    expect(inspect(catalog)).toEqual(inspect(path("new")));

    const like = path("photos/triangles/blue.jpg");
    expect((await photos.search({ like: [like], limit: 1 }))[0].file).toMatch(/triangles|cópia/);
    const suggested = await photos
      .suggest({ paths: [path("photos/new/black.nef")], minConfidence: 0, limit: 5 })
      .next();
    expect(suggested.value.suggestions.map(({ keyword }) => keyword)).toContain("square");

    expect(await photos.index()).toMatchObject({ added: 0, moved: 0, missing: 0, conflicts: [] });
    expect(await answersOf(photos, path())).toMatchObject(then);
    const { id } = then.history.findLast(({ kind }) => kind === "write");
    expect(await photos.undo({ id })).toMatchObject({ undone: true, skipped: [] });
    expect(existsSync(path("photos/new/black.xmp"))).toBe(false);
    expect(await photos.write()).toMatchObject({ skipped: [], unwritten: 0 });
    expect(readFileSync(path("photos/new/black.xmp"), "utf8")).toContain("Family|Doe, Jo");
    expect(readFileSync(path("photos/squares/orange.xmp"), "utf8")).toContain("amber");
  });

  it("has a snapshot that restores", async () => {
    const { path, catalog, open } = workspace();
    const then = unpackFixture(format, path());
    rmSync(`${catalog}/catalog.sqlite`);
    const photos = await open();
    await photos.restore();
    const decided = (history) => history.filter(({ kind }) => kind === "accept").map(({ id, undone }) => [id, undone]);
    expect(decided(await photos.history({ limit: 100 }))).toEqual(decided(then.history));
  });
});
