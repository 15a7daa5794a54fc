"""What an environment's sensors and actions are called."""

from collections.abc import Sequence
from typing import Any

from evorules.errors import InputError

# Gymnasium gives these only in its documentation. Each class has sensors, and then actions.
_GYMNASIUM = {
    "AcrobotEnv": (
        "cos_angle1 sin_angle1 cos_angle2 sin_angle2 angular_velocity1 angular_velocity2",
        "negative_torque no_torque positive_torque",
    ),
    "BlackjackEnv": ("player_sum dealer_card usable_ace", "stick hit"),
    "CartPoleEnv": (
        "cart_position cart_velocity pole_angle pole_angular_velocity",
        "push_left push_right",
    ),
    "CliffWalkingEnv": ("cell", "up right down left"),
    "FrozenLakeEnv": ("cell", "left down right up"),
    "LunarLander": (
        "x y x_velocity y_velocity angle angular_velocity left_leg right_leg",
        "nothing left_engine main_engine right_engine",
    ),
    "MountainCarEnv": ("position velocity", "accelerate_left coast accelerate_right"),
    "TaxiEnv": ("state", "south north east west pick_up drop_off"),
}


def names_in(env: Any) -> dict[str, Any]:
    """Whichever of `sensor_names`, `sensor_values` and `action_names` are known for `env`."""
    core = getattr(env, "unwrapped", env)
    names = dict(getattr(core, "metadata", {}))
    if type(core).__module__.startswith("gymnasium.") and type(core).__name__ in _GYMNASIUM:
        sensors, actions = _GYMNASIUM[type(core).__name__]
        names |= {"sensor_names": sensors.split(), "action_names": actions.split()}
    # A wrapper that changes a space changes what its numbers mean.
    kept = ["action_names"] if env.action_space == core.action_space else []
    if env.observation_space == core.observation_space:
        kept += ["sensor_names", "sensor_values"]
    return {key: names[key] for key in kept if key in names}


def checked_names(parameter: str, names: Any, count: int) -> list[str]:
    is_list = isinstance(names, Sequence) and not isinstance(names, str)
    if not is_list or len(names) != count or len(set(map(str, names))) != count:
        raise InputError(f"{parameter} must be a list of {count:,} different names, not {names!r}.")
    return [str(name) for name in names]
