import { isIPv4, SocketAddress } from 'node:net';
import ipaddr from 'ipaddr.js';

/** A STUN message, as RFC 8489 lays it out. TURN uses the same form. */
export interface StunMessage {
  /** A method and a class together, such as `BINDING | SUCCESS`. */
  type: number;
  /** 12 bytes, which an answer repeats. */
  transactionId: Buffer;
  attributes: StunAttribute[];
}

export interface StunAttribute {
  type: number;
  value: Buffer;
}

export interface Endpoint {
  address: string;
  port: number;
}

/** A method alone is the type of its request. */
export const BINDING: number = 0x0001;
export const SUCCESS: number = 0x0100;
export const FAILURE: number = 0x0110;
export const XOR_MAPPED_ADDRESS: number = 0x0020;
export const HEADER_BYTES: number = 20;

const MAGIC_COOKIE: Buffer = Buffer.from([0x21, 0x12, 0xa4, 0x42]);
const IPV4: number = 1;
const IPV6: number = 2;

export function writeStun({ type, transactionId, attributes }: StunMessage): Buffer {
  const length = attributes.reduce((sum, { value }): number => sum + 4 + padded(value.length), 0);
  const bytes = Buffer.alloc(HEADER_BYTES + length);
  bytes.writeUInt16BE(type, 0);
  bytes.writeUInt16BE(length, 2);
  bytes.set(MAGIC_COOKIE, 4);
  bytes.set(transactionId, 8);
  let at = HEADER_BYTES;
  for (const attribute of attributes) {
    bytes.writeUInt16BE(attribute.type, at);
    bytes.writeUInt16BE(attribute.value.length, at + 2);
    bytes.set(attribute.value, at + 4);
    at += 4 + padded(attribute.value.length);
  }
  return bytes;
}

/** Undefined unless the bytes are exactly one message. The result shares their memory. */
export function readStun(bytes: Buffer): StunMessage | undefined {
  if (bytes.length < HEADER_BYTES || bytes.length % 4 !== 0 || bytes[0] >= 0x40) return undefined;
  if (bytes.readUInt16BE(2) !== bytes.length - HEADER_BYTES) return undefined;
  if (!MAGIC_COOKIE.equals(bytes.subarray(4, 8))) return undefined;
  const attributes: StunAttribute[] = [];
  for (let at = HEADER_BYTES; at < bytes.length; ) {
    const length = bytes.readUInt16BE(at + 2);
    if (at + 4 + length > bytes.length) return undefined;
    attributes.push({ type: bytes.readUInt16BE(at), value: bytes.subarray(at + 4, at + 4 + length) });
    at += 4 + padded(length);
  }
  return { type: bytes.readUInt16BE(0), transactionId: bytes.subarray(8, HEADER_BYTES), attributes };
}

/** The value of the first attribute of a type. */
export function attributeOf({ attributes }: StunMessage, type: number): Buffer | undefined {
  return attributes.find((attribute): boolean => attribute.type === type)?.value;
}

/** The value of XOR-MAPPED-ADDRESS, and of TURN's attributes of the same form. */
export function writeXorAddress({ address, port }: Endpoint, transactionId: Buffer): Buffer {
  const head = [0, isIPv4(address) ? IPV4 : IPV6, port >> 8, port & 0xff];
  return masked(Buffer.from([...head, ...addressBytes(address)]), transactionId);
}

export function readXorAddress(value: Buffer, transactionId: Buffer): Endpoint | undefined {
  const isValid = (value[1] === IPV4 && value.length === 8) || (value[1] === IPV6 && value.length === 20);
  if (!isValid) return undefined;
  const plain = masked(value, transactionId);
  const port = plain.readUInt16BE(2);
  if (value[1] === IPV4) return { address: plain.subarray(4).join('.'), port };
  const groups = plain.toString('hex', 4).replace(/.{4}(?!$)/g, '$&:');
  return { address: new SocketAddress({ address: groups, family: 'ipv6' }).address, port };
}

/** Its own inverse. The port and the address are each masked from the start of the cookie. */
function masked(value: Buffer, transactionId: Buffer): Buffer {
  const mask = [0, 0, ...MAGIC_COOKIE.subarray(0, 2), ...MAGIC_COOKIE, ...transactionId];
  return Buffer.from(value.map((byte, at): number => byte ^ mask[at]));
}

export function addressBytes(address: string): number[] {
  // ipaddr.js would take `::1.2.3.4` for `::ffff:1.2.3.4`.
  return ipaddr.parse(address.replace(/%.*/, '').replace(/^::(?=\d+\.)/, '0::')).toByteArray();
}

function padded(length: number): number {
  return (length + 3) & ~3;
}
