// What the box has in service, going back from it, and the workstations that it trusts.

import { asSupervisor, confirmed, menu } from "./office.js";
import { button, make, openPanel, panel, say, table } from "./parts.js";

export async function updatesPanel() {
  const { status, paired, offered } = await asSupervisor("office/updates");
  const { in_service, on_probation, warning, event } = status;
  const sure = (label, advice, action, args, shown) =>
    button(say(label), () =>
      confirmed(say(label), [say(advice), " ", shown], updatesPanel, () => asSupervisor(`office/${action}`, args)),
    );
  const row = (label, advice, action) => ({ owner, fingerprint }) => [
    owner,
    make("small", fingerprint),
    sure(label, advice, action, { fingerprint }, make("b", fingerprint)),
  ];
  const rows = [
    ...offered.map(row("Trust", "Is this the fingerprint that your workstation printed?", "trust")),
    ...paired.map(row("Remove", "It will no longer be able to push or pull.", "distrust")),
  ];
  const dismiss = () => asSupervisor("office/clear_warning").then(updatesPanel);
  const copy = () => asSupervisor("office/copy_to_stick").then(() => panel.close());
  openPanel(
    say("Updates"),
    menu,
    warning && make("div.row", make("p.problem", warning), button(say("Seen"), dismiss)),
    make(
      "div.row",
      make("b", `${say("In service")}: ${in_service || say("no update")}`),
      in_service && sure("Go back", "The models and styles from before it return.", "go_back"),
    ),
    on_probation.length > 0 && make("p", `${say("On probation")}: ${on_probation.map(say).join(", ")}`),
    event && make("small", `${say("Last")}: ${say(event.outcome.replace("_", " "))}: ${event.detail}`),
    rows.length ? table(["Workstation", "Key", ""], rows) : make("p", say("No workstation is paired.")),
    make("div.row", button(say("Copy to the stick"), copy)),
  );
}
