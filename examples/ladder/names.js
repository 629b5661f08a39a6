export const NAME_RULE =
  "A name has up to 16 letters, digits, spaces and the signs _ - . ', with a letter or a digit among them.";

/** Persian and Indic scripts need the two joiners. The other invisible characters come only with a paste. */
const INVISIBLE = /(?![\u200c\u200d])\p{Default_Ignorable_Code_Point}/gu;

/** The name as it is shown. */
export const tidy = (typed) =>
  typed.replace(INVISIBLE, '').normalize('NFKC').replace(/\s+/g, ' ').replaceAll('’', "'").trim();

export const isName = (name) =>
  /^[\p{L}\p{M}\p{N}\p{Join_Control} _.'-]{1,16}$/u.test(name) && /[\p{L}\p{N}]/u.test(name);

/** Names with one key are one name. The way through capitals makes ß equal to ss. */
export const keyOf = (typed) =>
  tidy(typed.replace(/\p{Join_Control}/gu, ''))
    .toLowerCase()
    .toUpperCase()
    .toLowerCase()
    .normalize();
