/** Without i, l, o and u, which are misread when an id is copied by hand. */
const ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz";
const LENGTH = 11;

/** Such as `r_8f2k0c4mx7q`. Ids name things and guard nothing, so `random` may be seeded. */
export function newId(prefix: string, random: () => number = Math.random): string {
  return `${prefix}_${Array.from({ length: LENGTH }, () => ALPHABET[Math.floor(random() * ALPHABET.length)]).join("")}`;
}
