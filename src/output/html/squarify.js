// Divides a rectangle into nearly square tiles, after Bruls, Huizing and van Wijk.

/** @typedef {{ x: number, y: number, width: number, height: number }} Box */

/**
 * The worst ratio of sides among tiles that fill a strip.
 * @param {number} largest
 * @param {number} smallest
 * @param {number} area Of the whole strip.
 * @param {number} length
 */
function worstRatio(largest, smallest, area, length) {
  const square = (area / length) ** 2;
  return Math.max(largest / square, square / smallest);
}

/**
 * One box for each weight. The weights are positive, and best in falling order.
 * @param {number[]} weights
 * @param {number} width
 * @param {number} height
 */
export function squarify(weights, width, height) {
  const scale = (width * height) / weights.reduce((sum, weight) => sum + weight, 0);
  const free = { x: 0, y: 0, width, height };
  /** @type {Box[]} */
  const boxes = [];
  while (boxes.length < weights.length) {
    const upright = free.width >= free.height;
    const length = upright ? free.height : free.width;
    /** @type {number[]} */
    const strip = [];
    let [area, ratio] = [0, Number.POSITIVE_INFINITY];
    for (const weight of weights.slice(boxes.length)) {
      const tile = weight * scale;
      const next = worstRatio(strip[0] ?? tile, tile, area + tile, length);
      if (next > ratio) break;
      strip.push(tile);
      [area, ratio] = [area + tile, next];
    }

    const depth = area / length;
    let { x, y } = free;
    for (const tile of strip) {
      const side = tile / depth;
      boxes.push({ x, y, width: upright ? depth : side, height: upright ? side : depth });
      if (upright) y += side;
      else x += side;
    }
    free[upright ? "x" : "y"] += depth;
    free[upright ? "width" : "height"] -= depth;
  }
  return boxes;
}
