// Prints stats.csv. Building the report never runs this. To repeat it, in an empty folder:
//
//     npm install @pkmn/dex@0.10.11
//     node --input-type=module < path/to/derive-stats.mjs > path/to/stats.csv

import { Dex } from "@pkmn/dex";

const forms = Dex.forGen(6)
  .species.all()
  .filter((form) => form.num >= 1 && form.num <= 721 && !form.isNonstandard)
  .sort((a, b) => a.num - b.num || Boolean(a.forme) - Boolean(b.forme));

console.log("Number,Name,Type,HP,Attack,Defense,Sp. Atk,Sp. Def,Speed,Total");
const seen = new Set();
for (const form of forms) {
  const stats = ["hp", "atk", "def", "spa", "spd", "spe"].map((stat) => form.baseStats[stat]);
  // A form with an earlier form's stats would count twice. The lecture's table has both Keldeo.
  const key = [form.num, ...stats].join();
  if (seen.has(key) && form.baseSpecies !== "Keldeo") continue;
  seen.add(key);
  const total = stats.reduce((sum, stat) => sum + stat);
  console.log([form.num, form.name, form.types[0], ...stats, total].join());
}
