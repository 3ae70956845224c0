"""A 20-minute lecture, as links."""

from dataclasses import dataclass
from urllib.parse import parse_qsl


@dataclass(frozen=True)
class Stop:
    """`verdict` is what the link's check must show for the words to be true."""

    minutes: int
    title: str
    say: str
    page: str
    state: str
    verdict: str

    @property
    def values(self) -> dict[str, str]:
        return dict(parse_qsl(self.state))


# fmt: off
GUIDE = (
    Stop(2, "Spot the real data", "Let the class vote, then reveal. If they can find it, the model misses something.",
         "check", "data=fev654&view=line_up", "failure"),
    Stop(3, "The method, one draw at a time", "Step three times, naming each panel. Then play, and watch p settle.",
         "check", "data=fev&stat=max&view=steps", "reasonable"),
    Stop(2, "Why not plug in?", "At n = 10 the gap is plain. Slide n up: it closes for one child, but not for the mean.",
         "check", "data=fev&n=10&stat=mean&view=plug_in", "reasonable"),
    Stop(2, "A check that cannot fail", "The model is fitted to the sd. Click the minimum, the maximum and the ratio of sds.",
         "check", "data=fev&stat=sd", "reasonable"),
    Stop(2, "A check that does", "The same model fails on skewness. Pin it, then try the lognormal.",
         "check", "data=fev&stat=skewness", "failure"),
    Stop(2, "Check, repair, check again", "The Poisson makes no zeros. The negative binomial does, but look at its maximum.",
         "compare", "data=roaches&stat=zeros", "failure"),
    Stop(2, "A slow sampler", "With the stretch move there is no verdict, and each walker has its own p.",
         "check", "data=fev&stat=sd&move=stretch&view=sampler", "unconverged"),
    Stop(3, "Where does it miss?", "Find the odd reader in the heat map. Click a tile, then try separate thresholds.",
         "froc", "study=odd_reader", "failure"),
    Stop(2, "Could it ever fail?", "With a true model, p for the sd never leaves the middle, while p for skewness is uniform.",
         "sample_size", "data=fev&n=30&stat=sd&stats=sd,min,skewness", "reasonable"),
)
# fmt: on
