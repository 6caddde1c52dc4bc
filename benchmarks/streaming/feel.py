"""How a tap feels in Chromium on a slow phone, and how much script an interview's page loads."""

from statistics import median

from playwright.async_api import async_playwright

from benchmarks.streaming import servers
from benchmarks.streaming.guests import colours
from tests.browser.driver import PHONE
from tests.support.browser import find_chromium

QUESTIONS = 20
# Lighthouse's phone: a processor four times as slow, on "slow 4G".
SLOWDOWN = 4
NETWORK = {"offline": False, "latency": 150, "downloadThroughput": 200_000, "uploadThroughput": 93_750}
# Each time is that of the end of the first frame in which the thing is true.
TAP = """async () => {
  const card = document.querySelector("form.card");
  const painted = async (isShown) => {
    do await new Promise(requestAnimationFrame); while (!isShown());
    await new Promise((resolve) => setTimeout(resolve));
    return performance.now();
  };
  const tapped = performance.now();
  card.querySelectorAll("button.chip")[1].click();
  const marked = await painted(() => card.querySelector(".tapped") || !card.isConnected);
  const next = await painted(() => (document.querySelector("form.card") ?? card) !== card);
  return [marked - tapped, next - tapped];
}"""
SCRIPTS = """performance.getEntriesByType("resource").filter(({ name }) => name.endsWith(".js"))
  .reduce((sum, { encodedBodySize }) => sum + encodedBodySize, 0)"""


async def feel(_, report):
    with servers.journey(None) as target:
        servers.publish(target, "colours", colours(QUESTIONS), files=True)
        async with async_playwright() as playwright:
            browser = await playwright.chromium.launch(executable_path=find_chromium(playwright))
            page = await browser.new_page(**PHONE)
            devtools = await page.context.new_cdp_session(page)
            await devtools.send("Network.enable")
            await devtools.send("Network.emulateNetworkConditions", NETWORK)
            await devtools.send("Emulation.setCPUThrottlingRate", {"rate": SLOWDOWN})
            await page.goto(f"{target.url}/j/colours/")
            await page.get_by_role("button", name="Start").click()
            await page.wait_for_url("**/c/*/")
            times = []
            for _ in range(QUESTIONS - 1):
                await page.wait_for_timeout(700)
                times.append(await page.evaluate(TAP))
            size = await page.evaluate(SCRIPTS)
    for what, taken in zip(["it shows", "the next card"], zip(*times, strict=True), strict=True):
        report(
            "Interview",
            f"slow phone, tap until {what}: median, longest",
            f"{median(taken):.0f}, {max(taken):.0f} ms",
        )
    report("Interview", "JavaScript on its page, gzipped", f"{size / 1000:.1f} kB")
