// Runs a bushu model. `ort` is onnxruntime-node or onnxruntime-web, and `bytes` the .onnx file.
export async function load(ort, bytes) {
  const file = new TextDecoder().decode(bytes); // This API gives no metadata, but it ends the file.
  const metadata = JSON.parse(file.slice(file.lastIndexOf('{"labels":')));
  const patterns = metadata.patterns.map(([pattern, by]) => [new RegExp(pattern, "gu"), by]);
  const session = await ort.InferenceSession.create(bytes);
  async function predict(raw) {
    let text = [...raw.trim()].slice(0, metadata.max_characters).join("").normalize("NFKC").toLowerCase();
    for (const [pattern, by] of patterns) text = text.replace(pattern, () => by);
    const codes = new ort.Tensor(Int32Array.from(text, (character) => character.codePointAt(0)));
    return [...(await session.run({ codes })).probabilities.data];
  }
  return { ...metadata, predict };
}
