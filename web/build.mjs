// Bundles the page's script. The bundle is committed, so that building Quod needs no Node.js.
// With --check, it fails if the committed bundle is not that of the sources.
import { readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const bundle = "../crates/workbench/assets/workbench.js";
const licence = readFileSync("node_modules/@codemirror/view/LICENSE", "utf8");
const { outputFiles } = await build({
  entryPoints: ["src/main.ts"],
  bundle: true,
  minify: true,
  format: "esm",
  write: false,
  banner: { js: `/*! Built from web/src by \`npm run build\`. It includes CodeMirror, Lezer and their helpers:\n\n${licence}*/` },
});
if (!process.argv.includes("--check")) {
  writeFileSync(bundle, outputFiles[0].text);
} else if (readFileSync(bundle, "utf8") !== outputFiles[0].text) {
  throw new Error("the bundle is out of date: run `npm run build` in web/");
}
