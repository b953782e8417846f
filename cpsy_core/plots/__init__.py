"""The house style. Each topic's figures are in a module of their own beside this one."""

from cpsy_core.plots.style import COLOURS, Slider, chance_line, explore, image_grid, panels, progress

__all__ = ["COLOURS", "Slider", "chance_line", "explore", "image_grid", "panels", "progress"]
