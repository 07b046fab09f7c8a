/**
 * @typedef {object} Frames
 * @property {string[][]} texts The wording of each setting of each control.
 * @property {string[]} marks Pieces of SVG, which frames share.
 * @property {[number[], string[]][]} frames The marks and the readout for each setting.
 */

/**
 * Show the frame, computed when the book was built, that belongs to the controls' setting.
 * @param {Element} figure
 */
function enliven(figure) {
  const [data, drawing, plot] = ["script", ".marks", ".plot"].map(
    (selector) => figure.querySelectorAll(selector)[0],
  );
  /** @type {Frames} */
  const { texts, marks, frames } = JSON.parse(data.textContent);
  /** @type {NodeListOf<HTMLInputElement | HTMLSelectElement>} */
  const controls = figure.querySelectorAll(".control :is(input, select)");
  const settings = figure.querySelectorAll(".setting");

  function show() {
    let position = 0;
    controls.forEach((control, i) => {
      position = position * texts[i].length + Number(control.value);
      settings[i].textContent = texts[i][Number(control.value)];
      if (control.type === "range") control.setAttribute("aria-valuetext", settings[i].textContent);
    });
    const [drawn, numbers] = frames[position];
    drawing.innerHTML = drawn.map((mark) => marks[mark]).join("");
    figure.querySelectorAll(".readout dd").forEach((value, i) => {
      if (value.textContent !== numbers[i]) value.textContent = numbers[i];
    });
  }

  plot.setAttribute("aria-label", `At the starting setting: ${plot.getAttribute("aria-label")}`);
  figure.addEventListener("input", show);
  figure.classList.add("live");
  show();
}

document.querySelectorAll(".interactive").forEach(enliven);
