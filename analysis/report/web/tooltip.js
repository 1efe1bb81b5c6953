// The one box of details, for the pointer and the keyboard alike. A screen reader reads it out.
import {byId, clamp, fill, paragraph} from './dom.js';

export function hideTooltip() {
  byId('tooltip').hidden = true;
}

// Near a point within `node`. The first line is a heading.
export function showTooltip(node, x, y, lines) {
  const box = fill(
    byId('tooltip'),
    lines.filter(Boolean).map(line => paragraph(line)),
  );
  box.hidden = false;
  const {left, top} = node.getBoundingClientRect();
  const room = document.documentElement.clientWidth - box.offsetWidth - 8;
  const isLow = top + y + 20 + box.offsetHeight > window.innerHeight;
  const boxTop = isLow ? Math.max(0, top + y - 20 - box.offsetHeight) : top + y + 20;
  box.style.left = `${window.scrollX + clamp(left + x + 14, 0, room)}px`;
  box.style.top = `${window.scrollY + boxTop}px`;
}

export function pointIn(node, event) {
  const {left, top} = node.getBoundingClientRect();
  return [event.clientX - left, event.clientY - top];
}

// `describe` gives the lines for a point, or nothing.
export function addTooltip(node, describe) {
  const show = event => {
    const [x, y] = pointIn(node, event);
    const lines = describe(x, y);
    if (lines) showTooltip(node, x, y, lines);
    else hideTooltip();
  };
  node.addEventListener('pointermove', show);
  // A finger leaves as soon as it has tapped, so its box stays until the next touch.
  for (const name of ['pointerup', 'click']) node.addEventListener(name, show);
  node.addEventListener('pointerleave', event => event.pointerType === 'touch' || hideTooltip());
  window.addEventListener('pointerdown', hideTooltip);
  node.addEventListener('blur', hideTooltip);
  node.addEventListener('keydown', event => event.key === 'Escape' && hideTooltip());
}

// Rings what the keyboard has chosen on a canvas, and describes it.
export function highlight(canvas, frame, {left, top, width, height}, lines) {
  frame.hidden = false;
  canvas.onblur = () => (frame.hidden = true);
  Object.assign(frame.style, {
    left: `${left}px`,
    top: `${top}px`,
    width: `${width}px`,
    height: `${height}px`,
  });
  frame.scrollIntoView({block: 'nearest'});
  showTooltip(canvas, left, top + height, lines);
}
