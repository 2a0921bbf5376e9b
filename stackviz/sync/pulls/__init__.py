"""What does each PR say?"""
