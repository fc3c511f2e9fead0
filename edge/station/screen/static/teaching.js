// Teach mode, and the albums that it fills.

import { ask } from "./keys.js";
import { asSupervisor, confirmed, menu } from "./office.js";
import { button, make, openPanel, panel, say, table } from "./parts.js";

export async function teachingPanel() {
  const { teaching, rakes, albums } = await asSupervisor("office/albums");
  const start = (sweeps) => async () => {
    await asSupervisor("office/teach", { name: await ask(say("What are they called?")), sweeps });
    panel.close();
  };
  const stop = () => asSupervisor("office/stop_teaching").then(teachingPanel);
  const remove = (album) => () =>
    confirmed(`${say("Delete")} ${album}`, say("What has not been pulled is lost."), teachingPanel, () =>
      asSupervisor("office/delete_album", { album }),
    );
  const rows = albums.map(({ album, count, megabytes }) => [
    album,
    count,
    megabytes.toFixed(0),
    button(say("Delete"), remove(album)),
  ]);
  openPanel(
    say("Teach"),
    menu,
    make("p", say("The box keeps a numbered picture of each garment, and judges none, until a style is chosen.")),
    make(
      "div.row",
      button(say("Take pictures"), start(false), "button.main"),
      rakes && button(say("Take sweeps, for smoothness"), start(true)),
      teaching && button(`${say("Stop")}: ${teaching}`, stop),
    ),
    table(["Album", "Garments", "MB", ""], rows),
  );
}
