// Charts that stretch to any width: the marks are SVG on a 100 by 100 square, and the labels are ordinary text.

import { h, svg } from "./dom.js";

/** @import { Child } from "./dom.js" */

/** Round numbers that span the values, lowest first. @param {number[]} values */
function ticksFor(values) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const rough = (most - least || 1) / 4;
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * ([1, 2, 2.5, 5].find((multiple) => multiple * unit >= rough) ?? 10);
  const first = Math.floor(least / step);
  const length = Math.max(2, Math.ceil(most / step) - first + 1);
  return Array.from({ length }, (_, index) => Number(((first + index) * step).toPrecision(6)));
}

/** @param {string} summary @param {string[]} levels Top first. @param {string[]} ends @param {Child} marks */
function frame(summary, levels, ends, marks) {
  const rules = levels.map((_, index) => `M0 ${(100 * index) / (levels.length - 1)}H100`).join("");
  const labels = (/** @type {string} */ axis, /** @type {string[]} */ texts) =>
    h("div", { class: axis }, ...texts.map((text) => h("span", {}, text)));
  const square = { viewBox: "0 0 100 100", preserveAspectRatio: "none" };
  const plot = svg("svg", square, svg("path", { class: "rules", d: rules }), marks);
  return h("div", { class: "chart", role: "img", "aria-label": summary }, labels("y", levels), plot, labels("x", ends));
}

/**
 * @param {object} chart
 * @param {string} chart.summary For those who cannot see it.
 * @param {{value: number | null, hint: string}[]} chart.points Evenly spaced.
 * @param {number[]} [chart.including] Values that the scale must reach, besides 0.
 * @param {(value: number) => string} chart.format
 * @param {string[]} chart.ends The labels of the first and last point.
 */
export function lineChart({ summary, points, including = [], format, ends }) {
  const ticks = ticksFor([0, ...including, ...points.flatMap(({ value }) => value ?? [])]).reverse();
  const [top, bottom] = [ticks[0], ticks[ticks.length - 1]];
  const yOf = (/** @type {number} */ value) => (100 * (top - value)) / (top - bottom);
  const placed = points.flatMap(({ value, hint }, index) => {
    const x = points.length > 1 ? (100 * index) / (points.length - 1) : 50;
    return value == null ? [] : { x, y: yOf(value), hint };
  });
  const line = placed.map(({ x, y }) => `${x} ${y}`).join("L");
  return frame(summary, ticks.map(format), ends, [
    placed.length > 1 && [
      svg("path", { class: "area", d: `M${placed[0].x} ${yOf(0)}L${line}V${yOf(0)}Z` }),
      svg("path", { class: "line", d: `M${line}` }),
    ],
    placed.map(({ x, y, hint }) => svg("path", { class: "dot", d: `M${x} ${y}h0` }, svg("title", {}, hint))),
  ]);
}

/**
 * Columns of shares that each sum to 1.
 * @param {string} summary @param {{share: number, colour: number | string, hint: string}[][]} columns @param {string[]} ends
 */
export function shareChart(summary, columns, ends) {
  const width = 100 / columns.length;
  const marks = columns.map((parts, index) => {
    let y = 100;
    return parts.map(({ share, colour, hint }) => {
      y -= 100 * share;
      const box = { x: (index + 0.08) * width, y, width: 0.84 * width, height: 100 * share };
      return svg("rect", { ...box, "data-colour": colour }, svg("title", {}, hint));
    });
  });
  return frame(summary, ["100%", "50%", "0%"], ends, marks);
}

/** @param {{label: string, colour: number | string}[]} entries */
export function legend(entries) {
  const items = entries.map(({ label, colour }) => h("li", { "data-colour": colour }, label));
  return h("ul", { class: "legend" }, items);
}
