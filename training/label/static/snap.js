// Drawing a pointer's place to the garment's edge.

import { distance, stage } from "./stage.js";

const CORNER_PX = 7;
const EDGE_PX = 16;

/** A corner or the edge, if one is near on the screen; so zooming in frees a landmark. */
export function snapped(point, { outline, corners }, event) {
  if (event.altKey || !outline.length) return point;
  const within = (points, px) => {
    const best = nearest(points, point);
    return distance(best, point) * stage.zoom <= px ? best : null;
  };
  const feet = outline.map((start, index) => foot(point, start, outline.at(index - 1)));
  return within(corners, CORNER_PX) ?? within(feet, EDGE_PX) ?? point;
}

const nearest = (points, to) =>
  points.reduce((best, point) => (distance(point, to) < distance(best, to) ? point : best));

function foot([x, y], [ax, ay], [bx, by]) {
  const [dx, dy] = [bx - ax, by - ay];
  const share = Math.min(Math.max(((x - ax) * dx + (y - ay) * dy) / (dx * dx + dy * dy || 1), 0), 1);
  return [ax + share * dx, ay + share * dy];
}
