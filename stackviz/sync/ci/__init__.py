"""Which checks failed, and why?"""
