// A timed screen on the page. All of its stages are made ready before the first is shown.

import { buildLayer } from "./layers.js";
import { playStages, stagesOf } from "./stages.js";

/** @import {Keys, Screen} from "./types.js" */

const MIN_TIMED_TEXT_PX = 9; // Nobody could scroll a text here, so it shrinks further than on a page.

/**
 * Draws all stages of a timed screen out of sight, plays them, and resolves to the answer and the
 * time of its end.
 *
 * @param {Screen} screen
 * @param {Keys} response
 * @param {number} since When the blank before it began.
 */
export async function showTimed(screen, response, since) {
  const built = await Promise.all(
    stagesOf(screen).map((stage) => buildLayer(stage.elements, MIN_TIMED_TEXT_PX)),
  );
  const layers = built.map(({ layer }) => layer);
  return playStages(screen, response, since, {
    show(place) {
      layers.forEach((layer, index) => (layer.style.visibility = index === place ? "" : "hidden"));
    },
    markReady() {
      const { dataset } = layers[layers.length - 1];
      dataset.name = screen.name;
      if (Object.keys(response.keys).length) dataset.keys = "";
    },
  });
}
