// What every page's script uses. Strings become text nodes, so users' text stays text.

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.flat(Infinity).filter(child => child || child === 0));
  return made;
}

// A button for each value that would settle a refusal, with a sample of the column that it names.
export function choiceButtons(captions, samples, choose) {
  return captions.map((caption, at) => {
    const button = element("button", "", caption, element("small", "", samples[at]));
    return Object.assign(button, { type: "button", onclick: () => choose(caption) });
  });
}

// Files dropped anywhere on the page go to `receive`, and light up the drop zone on their way.
export function acceptDrops(receive) {
  const light = isOver => document.querySelector(".dropzone")?.classList.toggle("over", isOver);
  document.ondragleave = () => light(false);
  document.ondragover = document.ondrop = event => {
    if (!event.dataTransfer.types.includes("Files")) return;  // Text may be dragged into a box.
    event.preventDefault();
    light(event.type === "dragover");
    if (event.type === "drop") receive(event.dataTransfer.files);
  };
}

export async function isReadable(file) {
  return file.slice(0, 1).arrayBuffer().then(() => true, () => false);
}

export function downloadName(response) {
  const [, encoded, plain] = response.headers.get("Content-Disposition").match(/utf-8''(.+)|"(.+)"/);
  return plain ?? decodeURIComponent(encoded);
}

export function notesOf(response) {
  return decodeURIComponent(response.headers.get("Bushu-Notes") ?? "").split("\n").filter(Boolean);
}
