/** Runs in a page. Lists what of the game is outside the window, cut off, or over another control or the health bars. */
export function layoutFaults() {
  const CONTROLS =
    'a, button, input:not([type="radio"]), select, fieldset, [data-control], #devtools, hitconfirm-panel';
  const LEAST_PICTURE_WIDTH = 280;
  const HEALTH_BARS_HEIGHT = 0.16;
  const boxes = (selector) =>
    [...document.querySelectorAll(selector)]
      .filter((node) => node.checkVisibility({ visibilityProperty: true }))
      .map((node) => {
        const name = node.id || node.dataset.control || node.textContent.trim() || node.tagName;
        return { node, name, ...node.getBoundingClientRect().toJSON() };
      });
  const overlap = (a, b) =>
    Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 &&
    Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1;

  const pictures = boxes('.stage > :is(canvas, svg)');
  const controls = boxes(`:is(header, .game) :is(${CONTROLS})`);
  const faults = [];
  if (!pictures.length || !controls.length) faults.push('there is no game');
  if (document.documentElement.scrollWidth > innerWidth) faults.push('the page scrolls sideways');
  for (const { name, left, top, right, bottom } of [...pictures, ...controls]) {
    if (left < 0 || top < 0 || right > innerWidth + 1 || bottom > innerHeight + 1) faults.push(`${name} is outside`);
  }
  for (const { name, node } of boxes('.screen, #side > section')) {
    const fits = node.scrollHeight <= node.clientHeight + 1 && node.scrollWidth <= node.clientWidth + 1;
    if (!fits) faults.push(`${name.slice(0, 20)} scrolls`);
  }
  const overlays = [...document.querySelectorAll('.hitconfirm-overlay')];
  const labels = [
    ...overlays.flatMap(({ shadowRoot }) => [...shadowRoot.querySelectorAll('div, span, b')]),
    ...document.querySelectorAll('header, .bar, .bar :is(button, p), .screen button, fieldset'),
  ];
  for (const { scrollWidth, clientWidth, textContent } of labels) {
    if (scrollWidth > clientWidth + 1) faults.push(`"${textContent.trim().slice(0, 20)}" is cut`);
  }
  for (const [index, one] of controls.entries()) {
    for (const other of controls.slice(index + 1)) {
      if (!one.node.contains(other.node) && overlap(one, other)) faults.push(`${one.name} covers ${other.name}`);
    }
  }
  for (const picture of pictures) {
    if (picture.width < LEAST_PICTURE_WIDTH) faults.push(`${picture.name} is only ${picture.width} px wide`);
    for (const control of controls.filter(({ node }) => !node.closest('.screen, hitconfirm-panel'))) {
      if (overlap(control, picture)) faults.push(`${control.name} covers the picture`);
    }
    const healthBars = { ...picture, bottom: picture.top + HEALTH_BARS_HEIGHT * picture.height };
    for (const part of boxes('#notice > *'))
      if (overlap(part, healthBars)) faults.push(`${part.name} covers the health bars`);
  }
  return faults;
}
