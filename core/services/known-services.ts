import { STATE_PATH } from "../machines/driver.ts";

/** Inside a machine: each service's data, and under run/ the logs. */
export const SERVICES_PATH = `${STATE_PATH}/services`;

export type ServiceKind = "postgresql" | "redis" | "valkey" | "mysql" | "mongodb";

/** A service as an image holds it. */
export interface Service {
  name: string;
  port: number;
  /** Either a kind, or a command. */
  kind?: ServiceKind;
  command?: string;
  /** Of its package. Data is kept apart for each. */
  major?: string;
}

/** The scripts get $PORT, and $DATA: a directory that lasts. */
interface KnownService {
  package: string;
  /** Installed too, where the channel has it. */
  client?: string;
  port: number;
  /** Makes $DATA when the image is built, since that takes far longer than copying it. */
  seed?: string;
  command: string;
  /** Succeeds once it takes requests. Unset: once the port is open. */
  probe?: string;
  /** Shuts it down cleanly, and at once. */
  stopSignal?: string;
  variables(port: number): Record<string, string>;
}

const HOST = "127.0.0.1";

// Sleep kills processes outright, which only an append-only file survives.
const keyValueStore = (name: string): KnownService => ({
  package: `${name}-server`,
  port: 6379,
  command: `exec ${name}-server --port $PORT --bind ${HOST} -::1 --dir "$DATA" --appendonly yes`,
  probe: `exec 3<>/dev/tcp/${HOST}/$PORT && printf 'PING\\r\\n' >&3 && read -t 1 -r answer <&3 && [[ $answer != -LOADING* ]]`,
  variables: (port) => ({
    REDIS_URL: `redis://${HOST}:${port}`,
    [`${name.toUpperCase()}_URL`]: `redis://${HOST}:${port}`,
  }),
});

export const KNOWN_SERVICES: Record<ServiceKind, KnownService> = {
  postgresql: {
    package: "postgresql",
    port: 5432,
    seed: 'initdb --pgdata="$DATA" --username=postgres --auth=trust --encoding=UTF8 --locale=C.UTF-8 --wal-segsize=1 --no-sync',
    // The pid in a file from before sleep may belong to another process by now.
    command: 'rm -f "$DATA/postmaster.pid"; exec postgres -D "$DATA" -p $PORT -k /dev/shm -c fsync=off',
    probe: `pg_isready --quiet --host=${HOST} --port=$PORT --username=postgres`,
    stopSignal: "INT",
    variables: (port) => ({
      DATABASE_URL: `postgres://postgres@${HOST}:${port}/postgres`,
      PGHOST: HOST,
      PGPORT: String(port),
      PGUSER: "postgres",
      PGDATABASE: "postgres",
    }),
  },
  redis: keyValueStore("redis"),
  valkey: keyValueStore("valkey"),
  mysql: {
    package: "mysql-server",
    client: "mysql-client",
    port: 3306,
    seed: `printf '%s;\\n' 'create database app' 'create user agent' 'grant all on *.* to agent with grant option' >/tmp/init.sql
mysqld --no-defaults --initialize-insecure --datadir="$DATA" --init-file=/tmp/init.sql`,
    command: `exec mysqld --no-defaults --datadir="$DATA" --port=$PORT --bind-address=${HOST} --socket=/dev/shm/mysql-$PORT.sock --mysqlx=OFF --skip-log-bin`,
    probe: `mysqladmin --no-defaults --host=${HOST} --port=$PORT --user=root ping`,
    variables: (port) => ({
      DATABASE_URL: `mysql://root@${HOST}:${port}/app`,
      MYSQL_URL: `mysql://root@${HOST}:${port}/app`,
      MYSQL_HOST: HOST,
      MYSQL_TCP_PORT: String(port),
    }),
  },
  mongodb: {
    package: "mongodb",
    client: "mongosh",
    port: 27017,
    command: `exec mongod --dbpath "$DATA" --port $PORT --bind_ip ${HOST} --nounixsocket`,
    variables: (port) => ({ MONGODB_URI: `mongodb://${HOST}:${port}/app`, MONGO_URL: `mongodb://${HOST}:${port}/app` }),
  },
};

export const SERVICE_KINDS = Object.keys(KNOWN_SERVICES) as ServiceKind[];

export const kindsOf = (services: Service[]): ServiceKind[] =>
  [...new Set(services.flatMap(({ kind }) => kind ?? []))].sort();

/** How to reach the services. Where two would set one name, the first listed has it. */
export function serviceVariables(services: Service[]): Record<string, string> {
  const all = services.map(({ name, kind, port }) => {
    const prefix = name.toUpperCase().replaceAll("-", "_");
    return kind ? KNOWN_SERVICES[kind].variables(port) : { [`${prefix}_HOST`]: HOST, [`${prefix}_PORT`]: String(port) };
  });
  return Object.assign({}, ...all.reverse());
}
