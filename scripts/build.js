// Compiles src/ to dist/, the page to dist/web, and each AssemblyScript file in kernels/ to dist/kernels/NAME.wasm.
import { execSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync, rmSync, statSync } from "node:fs";

const modified = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

for (const entry of existsSync("dist") ? readdirSync("dist") : []) {
  if (entry !== "kernels" && entry !== "web") rmSync(`dist/${entry}`, { recursive: true });
}
execSync("npx tsc -p tsconfig.build.json", { stdio: "inherit" });
if (existsSync("dist/cli/main.js")) chmodSync("dist/cli/main.js", 0o755);

// Kernels import each other, so a change to one rebuilds them all.
const kernelsChanged = Math.max(
  ...readdirSync("kernels", { recursive: true }).map((name) => modified(`kernels/${name}`)),
);
for (const name of readdirSync("kernels").filter((entry) => entry.endsWith(".ts"))) {
  const [source, target] = [`kernels/${name}`, `dist/kernels/${name.replace(/\.ts$/, ".wasm")}`];
  if (modified(target) > kernelsChanged) continue;
  // Warning 112 is about exporting vectors, which kernels only do from one of their files to another.
  const flags = "-O3 --noAssert --enable simd --runtime stub --importMemory --use abort= --disableWarning 112";
  execSync(`npx asc ${source} -o ${target} ${flags}`, { stdio: "inherit" });
}

const pageSources = readdirSync("src/web", { recursive: true }).map((name) => `src/web/${name}`);
if (
  modified("dist/web/index.html") < Math.max(...[...pageSources, "vite.config.js", "package-lock.json"].map(modified))
) {
  execSync("npx vite build", { stdio: "inherit" });
}
