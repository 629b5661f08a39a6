// The API reference makes its table from the comment after each code.

/** What went wrong. Later versions and newer servers may add codes, so keep a default branch. */
export type ErrorCode =
  // Mistakes in a call or in the game.
  | 'invalid-option' // An option or argument is misspelt, missing or out of range.
  | 'invalid-game' // The game is badly defined, misuses its `frame`, or is not the one that the room is for.
  | 'invalid-schema' // What `defineInput` was given is wrong or too large.
  | 'invalid-input' // An input does not fit the game's schema.
  | 'invalid-state' // The state holds something that cannot be saved or sent.
  | 'state-too-large' // The state is too large to send or store.
  | 'reentrant' // The match was driven from inside the game or its input source.
  | 'not-ended' // `rematch` was called before the match had ended.
  | 'not-playing' // A local match cannot be saved, loaded or stepped now.
  | 'rate-limit' // Too many commands or channel messages are waiting, so this one was not sent.
  | 'unsupported' // The browser, the server, the connector or the game lacks what this needs.
  | 'missing-dependency' // Rapier could not be imported.
  // Matches and replays.
  | 'mismatch' // The peers, or a game and a replay, differ in version or options.
  | 'malformed' // A message or a file is damaged.
  | 'rejoin-refused' // The match will not give this seat back.
  | 'spectators-refused' // The players do not let this peer watch.
  | 'newer-format' // The replay was written by a later version.
  | 'diverged' // The game no longer plays as it was recorded. `error.tick` says from when.
  | 'desync' // `syncTest` got another state, end or effect when it played a tick again.
  | 'not-deterministic' // `syncTest` saw a call that no match can make safe, such as of `crypto` or `Intl`.
  // Waiting and connecting.
  | 'timeout' // The wait ran out.
  | 'aborted' // The wait was given up. The signal's reason is the error's `cause`.
  | 'signaling-unreachable' // No connection to the server could be opened.
  | 'signaling-lost' // The server went away and did not come back in time.
  | 'signaling-version' // The page and the server speak different versions.
  | 'game-version' // The room is for another version of the game, or the server has retired this one.
  | 'auth-failed' // The page's `auth` function threw.
  | 'unauthorized' // The server's `authenticate` said no, or the page's origin is not allowed.
  | 'load-failed' // A part of hitconfirm that the page fetches on demand did not come. Reload the page.
  | 'connection-failed' // No link to another player opened.
  | 'no-relay' // `relayOnly` is set, and there is neither a TURN server nor a relay.
  // Rooms.
  | 'invalid-code' // The text cannot be a room's code.
  | 'room-not-found' // No room of this game has the code, or none is open to join at random.
  | 'room-exists' // The code is in use.
  | 'room-full' // No seat of that role is free.
  | 'room-locked' // The room takes no new players.
  | 'room-busy' // This member is playing, or waiting to play, already.
  | 'room-left' // `leave` was called.
  | 'wrong-password' // The password is wrong or missing.
  | 'seat-lost' // The token no longer stands for a seat.
  | 'replaced' // Another page has taken this seat with its token.
  | 'kicked' // The owner removed this member.
  | 'banned' // The owner banned this member, its user or its address.
  | 'not-owner' // Only the room's owner may do that.
  | 'not-a-player' // This member is not among those who play.
  | 'not-ranked' // A ranked match needs a quick match between two different users.
  | 'member-not-found' // Nobody else in the room has that id.
  | 'peer-left' // A member whom the match needs has left the room.
  | 'properties-too-large' // A room or a member has too many properties, or too long ones.
  // The server's limits.
  | 'too-many-attempts' // This address has tried too many wrong codes or passwords, or made too many rooms.
  | 'too-many-connections' // This address has too many connections. Try again later.
  | 'rate-limited' // This page has sent the server too many messages.
  | 'server-full' // The server has no room for more. Try again later.
  | 'server-unavailable' // The server is stopping, or its store or a hook failed. Try again later.
  // Starting a server.
  | 'port-taken' // Another program listens on the port.
  | 'cannot-listen' // The host or the port cannot be used.
  | 'redis-missing' // The package `@redis/client` is not installed.
  | 'demo-missing' // The demo has not been built.
  // Math, worlds and physics.
  | 'invalid-fixed' // A value is not a `Fixed`.
  | 'math-overflow' // A result is too large for a `Fixed`.
  | 'math-domain' // A function has no result for this argument.
  | 'division-by-zero' // A divisor is zero.
  | 'invalid-shape' // A shape is of no known kind, or has a bad size.
  | 'invalid-world' // A world or a behaviour is badly defined or misused.
  | 'invalid-prefab' // A prefab or a prefab file has a mistake.
  | 'invalid-value' // A value does not fit a tracked field.
  | 'untracked-field' // A behaviour changed a field that does not roll back.
  | 'outside-tick' // A world, or in `syncTest` any state, was changed from outside the rules.
  | 'arena-full' // The world's entities need more than `arenaBytes`.
  | 'invalid-physics' // A body, collider, joint or query is badly described.
  | (string & {});
