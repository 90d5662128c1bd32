import type { Redis } from "ioredis";
import { withLock } from "../queue/redis-queue.js";
import { ENTRY_TTL_MS, type Store, type Window } from "./store.js";

const WRITE = `redis.call("hset", KEYS[1], ARGV[1], ARGV[2]) redis.call("pexpire", KEYS[1], ARGV[3])`;

/** A sliding window, kept as a list of times, oldest first. Uses Redis's clock, as the replicas' may differ. */
const SPEND = `
local ms, limit, cost = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
local time = redis.call("time")
local now = time[1] * 1000 + math.floor(time[2] / 1000)
while tonumber(redis.call("lindex", KEYS[1], 0) or now) <= now - ms do redis.call("lpop", KEYS[1]) end
local blocking = limit <= redis.call("llen", KEYS[1]) and redis.call("lindex", KEYS[1], -limit)
if blocking then return blocking + ms - now end
for _ = 1, cost do redis.call("rpush", KEYS[1], now) end
redis.call("pexpire", KEYS[1], ms)
return 0`;

export class RedisStore implements Store {
  constructor(
    private readonly redis: Redis,
    private readonly prefix: string,
  ) {}

  read(key: string): Promise<Record<string, string>> {
    return this.redis.hgetall(`${this.prefix}:notes:${key}`);
  }

  async write(key: string, field: string, value: string): Promise<void> {
    await this.redis.eval(WRITE, 1, `${this.prefix}:notes:${key}`, field, value, ENTRY_TTL_MS);
  }

  async erase(key: string, field: string): Promise<void> {
    await this.redis.hdel(`${this.prefix}:notes:${key}`, field);
  }

  exclusively(key: string, work: () => Promise<void>): Promise<void> {
    return withLock(this.redis, `${this.prefix}:lock:${key}`, work);
  }

  async spend({ name, ms, limit }: Window, cost: number): Promise<number> {
    return Number(await this.redis.eval(SPEND, 1, `${this.prefix}:window:${name}`, ms, `${limit}`, cost));
  }
}
