// node node.mjs CASES MODEL...: prints each model's probabilities for the cases, as JSON.
import { readFileSync } from "node:fs";
import * as ort from "onnxruntime-node";
import { load } from "../../examples/onnx/host.mjs";

const [casesFile, ...models] = process.argv.slice(2);
const texts = JSON.parse(readFileSync(casesFile, "utf8")).map(({ text }) =>
  typeof text === "string" ? text : text.map(([piece, times]) => piece.repeat(times)).join(""),
);
const scores = [];
for (const file of models) {
  const model = await load(ort, readFileSync(file));
  const rows = [];
  for (const text of texts) rows.push(await model.predict(text));
  scores.push(rows);
}
console.log(JSON.stringify(scores));
