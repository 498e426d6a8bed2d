# Tests the drivers on real engines, one at a time. Usage: run.sh [docker|podman|kubernetes]...
set -euo pipefail
cd "$(dirname "$0")/../.."
(($#)) || set -- docker podman kubernetes
for engine; do
  bash test/drivers/with-engine.sh "$engine" vitest run --config vitest.drivers.config.ts
done
