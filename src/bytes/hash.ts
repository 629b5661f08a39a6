/** Folds a 32-bit word into a hash. It is one-to-one in each argument, so one changed word always changes the result. */
export function mix(hash: number, word: number): number {
  const product = Math.imul(hash ^ word, 0x9e3779b1);
  return (Math.imul(product ^ (product >>> 15), 0x85ebca6b) + 0x27d4eb2f) | 0;
}

export function hashText(text: string): number {
  let hash = mix(1, text.length);
  for (let i = 0; i < text.length; i++) hash = mix(hash, text.charCodeAt(i));
  return hash;
}

export function hashEachByte(bytes: Uint8Array, length: number): number {
  let hash = length;
  for (let i = 0; i < length; i++) hash = mix(hash, bytes[i]);
  return hash;
}

/** Four independent lanes, because one chain of multiplications leaves the processor waiting. */
export function hashWords(words: Int32Array): number {
  let a = 1;
  let b = 2;
  let c = 3;
  let d = 4;
  let i = 0;
  for (const last = words.length - 3; i < last; i += 4) {
    a = mix(a, words[i]);
    b = mix(b, words[i + 1]);
    c = mix(c, words[i + 2]);
    d = mix(d, words[i + 3]);
  }
  for (; i < words.length; i++) a = mix(a, words[i]);
  return mix(mix(mix(mix(words.length, a), b), c), d);
}

const float: DataView = /* @__PURE__ */ new DataView(/* @__PURE__ */ new ArrayBuffer(8));

/** `-0` counts as 0 and all NaNs as one, since engines and serialisers do not keep them apart alike. */
export function mixNumber(hash: number, value: number): number {
  if (Number.isNaN(value)) return mix(mix(hash, 0x7ff80000), 0);
  float.setFloat64(0, value + 0);
  return mix(mix(hash, float.getInt32(0)), float.getInt32(4));
}

/** CRC-16/CCITT of `bytes` from index `start`, begun at `salt`. */
export function crc16(bytes: Uint8Array, start: number, salt: number): number {
  let crc = salt & 0xffff;
  for (let i = start; i < bytes.length; i++) {
    let top = (crc >> 8) ^ bytes[i];
    top ^= top >> 4;
    crc = ((crc << 8) ^ (top << 12) ^ (top << 5) ^ top) & 0xffff;
  }
  return crc;
}
