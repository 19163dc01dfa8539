// A timed screen on the page. All of its stages are made ready before the first is shown.

import { layerOf } from "./layers.js";
import { playStages, stagesOf } from "./stages.js";

/** @import {Keys, Screen} from "./types.js" */

const SMALLEST_TEXT_PX = 9; // Nobody could scroll a text here, so it shrinks further than on a page.

/**
 * @param {Screen} screen
 * @param {Keys} response
 * @param {number} since When the blank before it began.
 */
export async function showTimed(screen, response, since) {
  const made = await Promise.all(stagesOf(screen).map((stage) => layerOf(stage.elements, SMALLEST_TEXT_PX)));
  const layers = made.map(({ layer }) => layer);
  return playStages(screen, response, since, {
    show(place) {
      layers.forEach((layer, at) => (layer.style.visibility = at === place ? "" : "hidden"));
    },
    markReady() {
      const { dataset } = layers[layers.length - 1];
      dataset.name = screen.name;
      if (Object.keys(response.keys).length) dataset.keys = "";
    },
  });
}
